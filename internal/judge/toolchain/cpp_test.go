package toolchain

import "testing"

func TestStartsWithUmbrellaHeader(t *testing.T) {
	for code, expected := range map[string]bool{
		"#include<bits/stdc++.h>":                                         true,
		"/* a\nb */\r\n// c\r\n # include <bits/stdc++.h>":                true,
		"#define _GLIBCXX_DEBUG\n#include <bits/stdc++.h>":                false,
		"#if 0\n#elif 1\n#define max 1\n#endif\n#include <bits/stdc++.h>": false,
		"// a \\ \n#include <bits/stdc++.h>":                              false,
		"// a\r#define max 1\n#include <bits/stdc++.h>":                   false,
		"/* a */ int max; /* b */\n#include <bits/stdc++.h>":              false,
		"// #include <bits/stdc++.h>":                                     false,
		"#include <vector>\nint count;\n#include <bits/stdc++.h>":         false,
	} {
		if actual := startsWithUmbrellaHeader([]byte(code)); actual != expected {
			t.Errorf("startsWithUmbrellaHeader(%q) = %v, expected %v", code, actual, expected)
		}
	}
}
