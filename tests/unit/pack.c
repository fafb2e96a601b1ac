#include "tests/unit/check.h"

#include "scanner/pack/source.h"
#include "scanner/pack/template.h"

static int has_key(const char *text, const char *want)
{
	char *url = pack_source_url(text);
	char *key = url ? pack_source_key(url) : xstrdup("none");
	int wrong = differs(text, key, want);

	free(key);
	free(url);
	return wrong;
}

TEST(a_source_has_one_key_however_it_is_spelled)
{
	static const char *const rows[][2] = {
		{ "Acme/Kit", "github.com/acme/kit" },
		{ "github:acme/kit#v2", "github.com/acme/kit" },
		{ "git@github.com:acme/kit.git", "github.com/acme/kit" },
		{ "www.github.com/acme/kit/tree/v2/a", "github.com/acme/kit" },
		{ "https://h.example/a/b/c/-/tree/x", "h.example/a/b/c" },
		{ "https://h.example/acme/tree/x", "h.example/acme/tree/x" },
		{ "h.example:8080/acme/kit", "h.example:8080/acme/kit" },
		{ "file:///srv/kit.git", "/srv/kit" },
		{ "./acme/kit", "none" },
		{ "/acme/kit", "none" },
		{ "kit", "none" },
	};
	int wrong = 0;

	for (size_t i = 0; i < LEN(rows); i++)
		wrong += has_key(rows[i][0], rows[i][1]);
	assert_int_equal(wrong, 0);
}

TEST(a_field_is_text_and_never_a_pattern)
{
	static const char *const rows[][2] = {
		{ "/x/{a.b}/*", "/x/o/r/s/*" }, { "{a.b:2-3}", "r/s" },
		{ "{a.b:4}", "none" },		{ "v{n}", "v7" },
		{ "{empty}x", "none" },		{ "/{odd}", "/\\*${HOME}" },
	};
	struct template_scope scope = {
		.entry = json_parse(
			span_of("{\"a\": {\"b\": \"o/r/s\"}, \"n\": 7, "
				"\"empty\": \"\", \"odd\": \"*${HOME}\"}"),
			NULL)
	};
	int wrong = 0;

	for (size_t i = 0; i < LEN(rows); i++) {
		struct pack_template t = { .text = (char *)rows[i][0] };
		char *glob = template_glob(&t, &scope);

		wrong += differs(t.text, glob ? glob : "none", rows[i][1]);
		free(glob);
	}
	json_object_put(scope.entry);
	assert_int_equal(wrong, 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		RUN(a_source_has_one_key_however_it_is_spelled),
		RUN(a_field_is_text_and_never_a_pattern),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
