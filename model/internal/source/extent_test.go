package source

import (
	"strings"
	"testing"

	"flamebook/testdata/kit"
)

// In each text, a line of the function begins with | or, if it was sampled, with >.
func TestNumbers(t *testing.T) {
	for name, text := range map[string]string{
		"Oven::Heat":   " int x;\n|int Oven::Heat(int a,\n|               int b)\n|{\n|#if A\n>  Heat(a);\n|again:\n|  if (a) {\n|  }\n|}\n \n int y;",
		"mix<long>":    " // mix\n>long mix(long a) { return a; }\n long fold() {\n }",
		"p.(*T).Serve": " package p\n|func (t *T) Serve(\n|\ta int,\n|) {\n|\tswitch a {\n|\tcase 1:\n>\t\tt.Serve(2)\n|\t}\n>}\n func other() {\n }",
		"heat":         " class Oven:\n|  def heat(self):\n|    for x in y:\n>      self.heat()\n|\n|    return 1\n \n   # cools\n   def cool(self):",
		"Oven#bake":    " class Oven\n|  def bake\n>    warm\n|  rescue\n|    nil\n|  end\n end",
	} {
		f, lines := Function{Name: name}, strings.Split(text, "\n")
		var want []int64
		for i, line := range lines {
			if line[0] != ' ' {
				want = append(want, int64(i+1))
			}
			if line[0] == '>' {
				f.Sampled = append(f.Sampled, int64(i+1))
			}
			lines[i] = line[1:]
		}
		kit.Equal(t, name+" without its start", f.Numbers(lines), want)
		f.Starts = want[:1]
		kit.Equal(t, name, f.Numbers(lines), want)
		kit.Equal(t, name+" fits", []bool{f.Fits(lines), f.Fits(lines[:1]), f.Fits(make([]string, 99))}, []bool{true, false, false})
		kit.Equal(t, name+" without its text", f.Numbers(nil), f.Sampled)
	}
}

func TestAlign(t *testing.T) {
	kit.Equal(t, "positions", Align(strings.Fields("a b c d e f"), strings.Fields("new a B c e f new")), []int{1, 2, 3, -1, 4, 5})
}
