package toolchain

import "context"

var cLanguage = newNativeLanguage(language{
	name:           "C",
	extensions:     []string{".c"},
	sourceFileName: "main.c",
	tools:          []string{"gcc", "clang", "cc"},
	standards: []standard{
		// Strict C99 does not declare names such as y1 and index. On macOS, that requires the two macros.
		{name: "C99", flags: "-std=c99 -fno-asm -D_ANSI_SOURCE -D_C99_SOURCE"},
		{name: "C11", flags: "-std=gnu11"},
		{name: "C23", flags: "-std=gnu2x"},
	},
	defaultStandard: "C11",
	emptyProgram:    "#include <stdio.h>\nint main(void) { return 0; }",
	build:           buildC,
})

func buildC(ctx context.Context, b *build) ([]string, error) {
	// These warnings are errors in newer compilers, but not on judges. Compilers ignore unknown -Wno- flags.
	const lenientFlags = `-Wno-implicit-function-declaration -Wno-implicit-int -Wno-int-conversion -Wno-return-mismatch
		-Wno-incompatible-pointer-types -Wno-incompatible-function-pointer-types
		-Wno-declaration-missing-parameter-type`
	return buildExecutable(ctx, b, lenientFlags+" -lm")
}
