#include "tests/unit/check.h"

#include "scanner/base/error.h"
#include "scanner/base/json.h"
#include "scanner/base/yaml.h"

/* Ends the pending error. Borrowed until the next call. */
static const char *last_error(void)
{
	static char *message;

	free(message);
	return message = error_take_message();
}

/* The message, or "" if the text is accepted. */
static const char *fault_in(struct span text)
{
	struct yaml root;
	int rc = yaml_parse(&root, "f", text);

	yaml_release(&root);
	return rc < 0 ? last_error() : "";
}

TEST(yaml_faults_name_their_line_and_cause)
{
	static const char *const rows[][2] = {
		{ "a: 1\nb:\n\t- c\n", "f:3: YAML wants spaces" },
		{ "a: 1\r\nb: 2\r\na: 3\r\n", "f:3: 'a' is given twice" },
		{ "a: &x [1]\nb: *x\n", "f:2: aliases are not allowed" },
		{ "a: 1\n---\nb: 2\n", "f:3: a second document" },
		{ "# c\n- a\n", "f:2: expected 'key: value'" },
		{ "a: 1\n[b]: 2\n", "f:2: a key must be plain text" },
		{ "a: 1\nb: caf\xe9 x\n", "f:2: invalid" },
		{ "\xff\xfex", "f:1: this is UTF-16; save" },
		{ "a: 1\nb: [c\nd: 2\n", "f:3: did not find expected" },
	};
	int wrong = 0;

	for (size_t i = 0; i < LEN(rows); i++) {
		const char *got = fault_in(span_of(rows[i][0]));

		if (!span_starts(span_of(got), rows[i][1]))
			wrong += differs(rows[i][0], got, rows[i][1]);
	}
	assert_int_equal(wrong, 0);
}

TEST(yaml_is_read_as_editors_save_it)
{
	const struct span texts[] = {
		BYTES("\xef\xbb\xbf#\r\nk: v\r\n"),
		BYTES("---\nk: 'v'\n---\n"),
	};

	for (size_t i = 0; i < LEN(texts); i++) {
		struct yaml root;
		const char *text;

		assert_int_equal(yaml_parse(&root, "f", texts[i]), 0);
		assert_int_equal(yaml_text(&root, "k", &text), 0);
		assert_string_equal(text, "v");
		assert_int_equal(yaml_get(&root, "k")->line, 2);
		yaml_release(&root);
	}
	assert_string_equal(fault_in(span_of("")), "");
	assert_string_equal(fault_in(span_of("# nothing\n")), "");
}

TEST(yaml_values_are_checked)
{
	struct strings list = { 0 };
	struct yaml root;
	int64_t n;

	assert_int_equal(
		yaml_parse(&root, "f",
			   span_of("rots: [a, b]\ndepth: 9\nx: [[a]]")),
		0);
	assert_int_equal(yaml_check_keys(&root, "roots depth x"), -1);
	assert_string_equal(last_error(),
			    "f:1: unknown key 'rots'; did you mean 'roots'?");
	assert_int_equal(yaml_number(&root, "depth", 1, 9, &n), 0);
	assert_int_equal(yaml_number(&root, "depth", 1, 8, &n), -1);
	assert_int_equal(yaml_strings(yaml_get(&root, "rots"), &list), 0);
	assert_int_equal(yaml_strings(yaml_get(&root, "depth"), &list), 0);
	assert_int_equal(yaml_strings(yaml_get(&root, "x"), &list), -1);
	assert_int_equal(list.n, 3);
	strings_release(&list);
	yaml_release(&root);
}

/* Makes a text that is both JSON and YAML, nested `levels` deep. */
static void nest(struct buf *out, size_t levels, const char *core)
{
	buf_resize(out, 0);
	buf_adds(out, "{\"a\": ");
	add_repeated(out, "[", levels - 1);
	buf_adds(out, core);
	add_repeated(out, "]", levels - 1);
	buf_adds(out, "}");
}

TEST(nesting_stops_at_128_levels)
{
	static const size_t levels[] = { 128, 129, 100000 };
	struct buf text = { 0 };

	for (size_t i = 0; i < LEN(levels); i++) {
		const char *cause = "";
		json_object *o;

		nest(&text, levels[i], "1");
		o = json_parse(buf_span(&text), &cause);
		assert_int_equal(o == NULL, i > 0);
		assert_int_equal(strstr(cause, "128") != NULL, i > 0);
		assert_int_equal(strstr(fault_in(buf_span(&text)), "128") !=
					 NULL,
				 i > 0);
		json_object_put(o);
	}
	buf_release(&text);
}

TEST(json_is_one_whole_object)
{
	const struct span bad[] = {
		BYTES(""),     BYTES("[1]"),   BYTES("{\"a\":"),
		BYTES("{}{}"), BYTES("{}\0x"), BYTES("{\"a\" 1}"),
	};

	for (size_t i = 0; i < LEN(bad); i++) {
		const char *cause = NULL;
		json_object *o;

		assert_null(json_parse(bad[i], &cause));
		assert_non_null(cause);
		/* A failed parse leaves no state behind for the next. */
		o = json_parse(span_of(" {\"a\":{\"b\":7}}\r\n"), NULL);
		assert_int_equal(json_int(o, "a.b"), 7);
		json_object_put(o);
	}
}

TEST(json_strings_survive_nuls_and_lone_surrogates)
{
	json_object *o = json_parse(
		span_of("{\"a\":\"x\\u0000y\",\"b\":[\"\\ud83d\",{\"c\":"
			"\"\\ud83d\\u0041\\ude00\"}],\"n\":1}"),
		NULL);
	struct buf all = { 0 };

	json_strings(o, &all);
	assert_true(span_eq(buf_span(&all),
			    BYTES("x\0y\n\ufffd\n\ufffdA\ufffd\n")));
	assert_null(json_str(o, "n"));
	assert_int_equal(json_text(o, "a.b.c").n, 0);
	assert_int_equal(json_count(json_get(o, "a")), 0);
	json_object_put(o);
	buf_release(&all);
}

TEST(json_output_is_valid_utf8)
{
	json_object *o = json_object_new_object();

	json_set_str(o, "a", "/\xff\n");
	json_set_str(o, "b", NULL);
	json_set_time(o, "c", 0);
	assert_true(span_is(json_dump(o),
			    "{\"a\":\"/\ufffd\\n\",\"b\":null,\"c\":null}"));
	json_object_put(o);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		RUN(yaml_faults_name_their_line_and_cause),
		RUN(yaml_is_read_as_editors_save_it),
		RUN(yaml_values_are_checked),
		RUN(nesting_stops_at_128_levels),
		RUN(json_is_one_whole_object),
		RUN(json_strings_survive_nuls_and_lone_surrogates),
		RUN(json_output_is_valid_utf8),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
