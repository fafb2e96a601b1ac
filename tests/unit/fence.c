#include "tests/unit/check.h"

#include "scanner/text/fence.h"

/* A letter for each line: it opens, is code, shuts, or is prose. */
static int reads_as(const char *text, const char *want)
{
	struct span rest = span_of(text), line;
	struct fence f = { 0 };
	struct buf got = { 0 };
	int wrong;

	while (span_line(&rest, &line)) {
		bool is_fence = fence_next(&f, line);

		buf_adds(&got, is_fence ? (f.n ? "o" : "s") : f.n ? "c" : "p");
	}
	wrong = differs(text, buf_str(&got), want);
	buf_release(&got);
	return wrong;
}

TEST(fences_follow_commonmark)
{
	static const char *const rows[][2] = {
		{ "```\n```sh\nx\n```\ny", "occsp" },
		{ "````md\n```\n~~~~\n````` \t\r\ny", "occsp" },
		{ "``` a`b\n``\n~~~ a```b\n~~~", "ppos" },
		{ "   ```\n    ```\n\t```\n```", "occs" },
		{ "a\n\n    ```\nb", "pppp" },
		{ "1. a\n\n    ```\n    x\n\n    ```\nb", "ppoccsp" },
		{ "- a\n  - b\n\t```\n\tx\n\t```", "ppocs" },
		{ "- ```sh\n  x\n  ```\nb", "ocsp" },
		{ "- ```\n  x\n- b", "ocp" },
		{ "10. a\nlazy\n    ```\n    ```", "ppos" },
		{ "> ```\n> x\n> ```\n> ```\nb", "ocsop" },
		{ "```\n> ```\n- ```\n```", "occs" },
	};
	int wrong = 0;

	for (size_t i = 0; i < LEN(rows); i++)
		wrong += reads_as(rows[i][0], rows[i][1]);
	assert_int_equal(wrong, 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		RUN(fences_follow_commonmark),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
