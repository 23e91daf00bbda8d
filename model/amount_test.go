package model_test

import (
	"errors"
	"math"
	"slices"
	"testing"

	"flamebook/model"
	"flamebook/testdata/kit"
)

func TestAmountsStayExact(t *testing.T) {
	for text, want := range map[string]string{
		"12": "12", "-0.125": "-0.125", "1.5e6": "1500000", "2.50": "2.5", "9007199254740993": "9007199254740993", ".5": "0.5",
	} {
		amount, rounded, err := model.ParseAmount(text)
		kit.Must(t, err)
		kit.Equal(t, text, amount.String(), want)
		kit.Equal(t, text+" rounded", rounded, false)
	}
	for _, text := range []string{"", "1/2", "0x10", "NaN", "1e99999", "1 2", "1e30"} {
		if amount, _, err := model.ParseAmount(text); err == nil {
			t.Errorf("%q was read as %v", text, amount)
		}
	}
	sum, err := model.Amount{Units: 1, Per: 10}.Plus(model.Amount{Units: 2, Per: 10})
	kit.Must(t, err)
	kit.Equal(t, "0.1 + 0.2", sum.String(), "0.3")
	if _, err := model.Whole(math.MaxInt64).Plus(model.Whole(1)); !errors.Is(err, model.ErrOverflow) {
		t.Errorf("a sum past 64 bits gave %v", err)
	}
}

func TestQuantities(t *testing.T) {
	for _, c := range []struct{ text, unit, want, human string }{
		{"1.5s", model.Nanoseconds, "1500000000", "1.50 s"},
		{"23.35m", model.Nanoseconds, "1401000000000", "23 m 21 s"},
		{"999.6us", model.Nanoseconds, "999600", "1.00 ms"},
		{"20MiB", model.Bytes, "20971520", "20.0 MiB"},
		{"-1536B", model.Bytes, "-1536", "-1.50 KiB"},
		{"140.113k", model.Count, "140113", "140,113"},
		{"12%", model.Percent, "12", "12.0 %"},
	} {
		amount, err := model.ParseQuantity(c.text, c.unit)
		kit.Must(t, err)
		kit.Equal(t, c.text, []string{amount.String(), amount.Human(c.unit)}, []string{c.want, c.human})
	}
	if _, err := model.ParseQuantity("2s", model.Bytes); err == nil {
		t.Error("a time was taken for a size")
	}
}

func TestNaturalOrder(t *testing.T) {
	want := []string{"host", "host-2", "host-010", "host-10", "host-10a", "host-99999999999999999999999", "hosts"}
	got := slices.Clone(want)
	slices.Reverse(got)
	slices.SortFunc(got, model.CompareNatural)
	kit.Equal(t, "order", got, want)
}
