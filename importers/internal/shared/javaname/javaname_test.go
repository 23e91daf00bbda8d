package javaname

import (
	"testing"

	"flamebook/testdata/kit"
)

func TestClassNames(t *testing.T) {
	for name, want := range map[string]string{
		"shop/Orders$$Lambda$12+0x0000000800c01234.98765": "shop.Orders$$Lambda",
		"shop/Orders$$Lambda$12.1234":                     "shop.Orders$$Lambda",
		"shop/Orders$$Lambda/0x00007f3c0c001234":          "shop.Orders$$Lambda",
		"java/lang/invoke/LambdaForm$MH+0x0800c0.4711":    "java.lang.invoke.LambdaForm$MH",
		"shop/Orders$1":       "shop.Orders$1",
		"[[J":                 "long[][]",
		"[Ljava/lang/String;": "java.lang.String[]",
		"libc.so.6":           "libc.so.6",
		"[vdso]":              "[vdso]",
	} {
		kit.Equal(t, name, Class(name), want)
	}
}

func TestFiles(t *testing.T) {
	for class, want := range map[string]string{
		"shop/Cart": "shop/Cart.java", "shop.Cart$Line$1": "shop/Cart.java", "Main": "Main.java", "shop/PricesKt": "shop/Prices.kt",
		"shop/Cart$$Lambda$12+0x0800c0.4711": "", "jdk/proxy2/$Proxy7": "",
	} {
		kit.Equal(t, class, File(class), want)
	}
}
