#include "tests/unit/check.h"

#include "scanner/base/document.h"
#include "scanner/tree/frontmatter.h"

#define BIT(fault) (1U << FAULT_##fault)

/* `want` is the JSON, or the line of the error. */
static int toml_reads_as(const char *text, const char *want)
{
	struct document d = document_toml(span_of(text));
	char *got = d.root ? span_dup(json_dump(d.root))
			   : xformat("line %zu", d.line);
	int wrong = differs(text, got, want);

	json_object_put(d.root);
	free(got);
	return wrong;
}

TEST(toml_tables_strings_and_booleans)
{
	static const char *const rows[][2] = {
		{ "", "{}" },
		{ "a = true # yes\r\nb\t=\tfalse", "{\"a\":true,\"b\":false}" },
		{ "a = 1979-05-27 07:32:00Z\nb = -1.5",
		  "{\"a\":null,\"b\":null}" },
		{ "[p.\"k@m.x\"]\non = 'a#b'",
		  "{\"p\":{\"k@m.x\":{\"on\":\"a#b\"}}}" },
		{ "[[s]]\na = ''\n[[s]]\n[s.t]",
		  "{\"s\":[{\"a\":\"\"},{\"t\":{}}]}" },
		{ "a = [\n{b.c = true}, # one\n]",
		  "{\"a\":[{\"b\":{\"c\":true}}]}" },
		{ "a = \"x\\\"y\"", "{\"a\":\"x\\\"y\"}" },
		{ "a = '''x\n[b]'''", "{\"a\":\"x\\n[b]\"}" },
		{ "a = '''say 'x''''", "{\"a\":\"say 'x'\"}" },
		{ "a = true\nb = \"open\nc = \"x\"", "line 2" },
		{ "\n\n[a", "line 3" },
		{ "a", "line 1" },
		{ "\"jos\\u00e9\" = \"\\U0001F600\\x41\"",
		  "{\"jos\u00e9\":\"\U0001F600A\"}" },
		{ "a = \"\\t\\n\\r\\b\\f\\\\\"",
		  "{\"a\":\"\\t\\n\\r\\b\\f\\\\\"}" },
		{ "a = '\\u00e9'", "{\"a\":\"\\\\u00e9\"}" },
		{ "a = \"\"\"\r\nx \\ \n\n  y\"\"\"", "{\"a\":\"x y\"}" },
		{ "a = \"C:\\dev\"", "line 1" },
		{ "a = \"\\u00e\"", "line 1" },
		{ "a = \"\\ud800\"", "line 1" },
		{ "a = \"\\UFFFFFFFF\"", "line 1" },
		{ "a = \"x\\\ny\"", "line 1" },
		{ "a = [true,", "line 1" },
	};
	int wrong = 0;

	for (size_t i = 0; i < LEN(rows); i++)
		wrong += toml_reads_as(rows[i][0], rows[i][1]);
	assert_int_equal(wrong, 0);
}

TEST(json5_reads_as_json)
{
	static const char *const rows[][2] = {
		{ "\ufeff/* a */ { b: 1, // c's\n $d_e /**/ : [true, null,], }",
		  "{\"b\":1,\"$d_e\":[true,null]}" },
		{ "{'a': 'it\\'s \"//\"', "
		  "\u00e9:\u00a0\"x\\\r\ny\\x41\\q\\\\\"}",
		  "{\"a\":\"it's \\\"//\\\"\",\"\u00e9\":\"xyAq\\\\\"}" },
		{ "{a: [0x1F, +2, .5, 5., 1e3, -Infinity, NaN]}",
		  "{\"a\":[31,2,0.5,5,1000,null,null]}" },
		{ "// nothing", "{}" },
		{ "{a: b}", "fault" },
		{ "{a: 'b}", "fault" },
		{ "{a: '\\", "fault" },
		{ "{a: 1 /* }", "fault" },
	};
	int wrong = 0;

	for (size_t i = 0; i < LEN(rows); i++) {
		struct document d = document_json5(span_of(rows[i][0]));

		wrong += differs(rows[i][0],
				 d.root ? json_dump(d.root).p : "fault",
				 rows[i][1]);
		json_object_put(d.root);
	}
	assert_int_equal(wrong, 0);
}

TEST(lax_json_is_told_from_strict)
{
	static const char *const texts[] = { "{\"a\": \"\\\"//',]\"}", " ",
					     "{\"a\": [1, ]}", "{} // a" };

	for (size_t i = 0; i < LEN(texts); i++) {
		struct document d = document_json(span_of(texts[i]));

		assert_int_equal(d.lax, i > 0);
		json_object_put(d.root);
	}
}

TEST(yaml_aliases_are_bounded)
{
	for (int wide = 0; wide < 2; wide++) {
		struct buf text = { 0 };

		buf_adds(&text, "a0: &a x\n");
		for (int i = 1; i < 200; i++)
			buf_addf(&text, "a%d: &a [*a%s]\n", i,
				 wide ? ", *a, *a" : "");
		assert_string_equal(
			document_yaml(buf_span(&text), NULL).problem,
			"its aliases stand for too much");
		buf_release(&text);
	}
}

TEST(yaml_reads_as_json)
{
	static const char *const rows[][2] = {
		{ "a: 1\nb: '1'\nc: True\nd: Null",
		  "{\"a\":1,\"b\":\"1\",\"c\":true,\"d\":null} 0 0" },
		{ "a: &x [b]\nc: *x", "{\"a\":[\"b\"],\"c\":[\"b\"]} 0 0" },
		{ "b: &x {c: 1, d: 1}\ne: {c: 2, <<: [*x, {d: 3}]}",
		  "{\"b\":{\"c\":1,\"d\":1},\"e\":{\"c\":2,\"d\":1}} 0 0" },
		{ "a: &x 1\nb: &x [*x]\nc: *x",
		  "{\"a\":1,\"b\":[1],\"c\":[1]} 0 0" },
		{ "a: &x [*x]", "fault 0 0" },
		{ "a: \"x\\0y\"", "{\"a\":\"x\\u0000y\"} 0 0" },
		{ "a: {[]}", "{\"a\":{\"[ ]\":null}} 0 0" },
		{ "---\n---\na: 1\na: 2", "{\"a\":2} 1 1" },
		{ "b: {a: 1, a: 2}", "{\"b\":{\"a\":2}} 1 0" },
		{ "# nothing", "{} 0 0" },
		{ "- a", "fault 0 0" },
	};
	int wrong = 0;

	for (size_t i = 0; i < LEN(rows); i++) {
		struct document d = document_yaml(span_of(rows[i][0]), "a");
		char *got = xformat("%s %d %d",
				    d.root ? json_dump(d.root).p : "fault",
				    d.repeats_key, d.repeats_watched);

		wrong += differs(rows[i][0], got, rows[i][1]);
		json_object_put(d.root);
		free(got);
	}
	assert_int_equal(wrong, 0);
}

TEST(toml_nesting_is_bounded)
{
	struct buf text = { 0 };

	buf_adds(&text, "a = ");
	add_repeated(&text, "[", 100000);
	add_repeated(&text, "]", 100000);
	assert_int_equal(toml_reads_as(buf_str(&text), "line 1"), 0);
	buf_release(&text);
}

TEST(front_matter_faults_are_named_and_the_name_is_still_read)
{
	static const struct {
		const char *text;
		unsigned faults;
	} rows[] = {
		{ "---\nname: n\ndescription: d\n---\nname: body\n---\n", 0 },
		{ "--- \r\nname: 'n' \r\ndescription: >\r\n d\r\n---", 0 },
		{ "\xef\xbb\xbf---\nname: n\ndescription: d\n---\n", BIT(BOM) },
		{ "\n---\nname: n\ndescription: d\n---\n", BIT(LATE) },
		{ "---\nname: n\ndescription: d\n", BIT(UNCLOSED) },
		{ "---\nname: n\ndescription: a: b\n---\n", BIT(COLON) },
		{ "---\nname: n\ndescription: `a` b\n---\n", BIT(INDICATOR) },
		{ "---\nname: n\ndescription: d\nm:\n\tk: v\n---\n",
		  BIT(YAML) },
		{ "---\nname: n\n---\n", BIT(NO_DESCRIPTION) },
		{ "---\nname: n\ndescription: ''\n---\n",
		  BIT(EMPTY_DESCRIPTION) },
		{ "---\nname: n\ndescription: [d]\n---\n",
		  BIT(ODD_DESCRIPTION) },
		{ "---\nname: n\ndescription: d\n---\n\xe9", BIT(ENCODING) },
		{ "---\nt: a\nt: b\nname: m\nname: n\ndescription: d\n---\n",
		  BIT(REPEATED_KEY) | BIT(REPEATED_FIELD) },
		{ "---\nname: n\ndescription: a: b\ndescription: d\n---\n",
		  BIT(COLON) | BIT(REPEATED_KEY) | BIT(REPEATED_FIELD) },
		{ "---\nname: n\ndescription: d\nm:\n name: a\n name: b\n---\n",
		  BIT(REPEATED_KEY) },
		{ "---\nname: n\ndescription: d\n'': a\n'': b\n---\n",
		  BIT(REPEATED_KEY) },
	};
	int wrong = 0;

	for (size_t i = 0; i < LEN(rows); i++) {
		struct frontmatter f;

		frontmatter_parse(&f, span_of(rows[i].text));
		wrong += differs(rows[i].text,
				 f.faults == rows[i].faults ? f.name
							    : "(other faults)",
				 "n");
		frontmatter_release(&f);
	}
	assert_int_equal(wrong, 0);
}

TEST(a_fault_is_placed_by_the_line_of_the_file)
{
	struct frontmatter f;

	frontmatter_parse(&f, BYTES("\n---\nname: n\nx: a: b\n---\nbody\n"));
	assert_int_equal(f.line, 4);
	assert_int_equal(f.body, 6);
	frontmatter_release(&f);
}

TEST(a_dialect_mends_only_what_it_is_told_to)
{
	static const char rules[] =
		"{closing: anywhere, tabs: true, "
		"one_line: true, maps: [m], quote: ':[ ]@'}";
	static const struct {
		const char *text, *name;
		unsigned faults;
	} rows[] = {
		{ "---\nname: @it's\n---\n", "@it's", 0 },
		{ "---\nname: a: b\n---\n", "a: b", BIT(YAML) },
		{ "---\nname: a --- b\n---\n", "a", 0 },
		{ "---\nname: a   b\n---\n", "a b", 0 },
		{ "---\nname: a\nm:\n\tk: v\n---\n", "a", 0 },
		{ "---\nname: a\nm: [v]\n---\n", "a", BIT(ODD_FIELD) },
	};
	struct frontmatter f;
	struct dialect d;
	struct yaml map;

	assert_int_equal(yaml_parse(&map, "rules", span_of(rules)), 0);
	assert_int_equal(dialect_read(&d, &map), 0);
	for (size_t i = 0; i < LEN(rows); i++) {
		frontmatter_parse(&f, span_of(rows[i].text));
		assert_true(dialect_matters(&d, &f));
		frontmatter_release(&f);
		frontmatter_parse_as(&f, span_of(rows[i].text), &d);
		assert_string_equal(f.name, rows[i].name);
		assert_int_equal(f.faults & ~BIT(NO_DESCRIPTION),
				 rows[i].faults);
		frontmatter_release(&f);
	}
	dialect_release(&d);
	yaml_release(&map);
}

TEST(random_text_gives_a_result_or_a_cause)
{
	for (int i = 0; i < 5000; i++) {
		struct buf text = { 0 };
		struct frontmatter f;
		struct document d;

		add_random(&text, "ab=[]{}.,\"'\\# \n", pick(24));
		d = document_toml(buf_span(&text));
		assert_true(d.root ? !d.problem : d.problem && d.line);
		json_object_put(d.root);

		buf_resize(&text, 0);
		buf_adds(&text, "---\nname: ");
		add_random(&text, "ab:-[]{}&*!|>\"'# \t\r\n\xff", pick(40));
		frontmatter_parse(&f, buf_span(&text));
		assert_non_null(f.fields);
		assert_true(f.name || f.faults & BIT(NO_NAME));
		frontmatter_release(&f);
		buf_release(&text);
	}
}

/* A comment changes nothing, but sends the text through libyaml. */
TEST(simple_yaml_reads_as_it_does_with_a_comment)
{
	static const char *const keys[] = { "a: ", "b-c: ", "1: ", "null: ",
					    "d:",  "-e: ",  " f: " };
	static const char *const parts[] = {
		"x",	    "x",	"x y",
		"7",	    "true",	"null",
		" ",	    ":",	"#",
		"\"",	    "\"",	"'",
		"'",	    "\\",	"\t",
		"\r",	    "[,",	"---",
		"\x7f",	    "\xc3\xa9", "\xe2\x80\xa8",
		"\xc2\x85", "\xff",	"\xef\xbb\xbf"
	};
	int wrong = 0;

	for (int i = 0; i < 50000 && wrong < 5; i++) {
		struct buf text = { 0 };
		struct document quick, full;
		size_t start;

		buf_adds(&text, "# a comment\n");
		start = text.n;
		for (size_t lines = 1 + pick(2); lines; lines--) {
			buf_adds(&text, keys[pick(pick(2) ? 2 : LEN(keys))]);
			for (size_t n = pick(5); n; n--)
				buf_adds(&text, parts[pick(LEN(parts))]);
			buf_adds(&text, lines > 1 || pick(4) ? "\n" : "");
		}
		quick = document_yaml(span_skip(buf_span(&text), start), "a");
		full = document_yaml(buf_span(&text), "a");
		wrong += differs(buf_str(&text), json_dump(quick.root).p,
				 json_dump(full.root).p);
		assert_int_equal(quick.repeats_key, full.repeats_key);
		json_object_put(quick.root);
		json_object_put(full.root);
		buf_release(&text);
	}
	assert_int_equal(wrong, 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		RUN(toml_tables_strings_and_booleans),
		RUN(json5_reads_as_json),
		RUN(lax_json_is_told_from_strict),
		RUN(yaml_reads_as_json),
		RUN(simple_yaml_reads_as_it_does_with_a_comment),
		RUN(yaml_aliases_are_bounded),
		RUN(toml_nesting_is_bounded),
		RUN(front_matter_faults_are_named_and_the_name_is_still_read),
		RUN(a_fault_is_placed_by_the_line_of_the_file),
		RUN(a_dialect_mends_only_what_it_is_told_to),
		RUN(random_text_gives_a_result_or_a_cause),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
