#include "tests/unit/check.h"

#include <openssl/evp.h>

#include "scanner/base/error.h"
#include "scanner/base/utf8.h"
#include "scanner/text/gram_filter.h"

#define ZWSP "\xe2\x80\x8b"
#define SUM "9f86d081884c7d659a2feaa0c55ad015a3bf4f1b2b0b822cd15d6c15b0f00a08"
#define UPPER_SUM \
	"9F86D081884C7D659A2FEAA0C55AD015A3BF4F1B2B0B822CD15D6C15B0F00A08"

static bool is_admitted(const struct indicator *x, struct span bytes)
{
	struct buf filter = { 0 };
	bool admitted;

	gram_filter_make(&filter, bytes);
	admitted = gram_filter_admits(buf_span(&filter), x);
	buf_release(&filter);
	return admitted;
}

/* The hits, as "LINE[-LAST]:HOW ...". */
static int finds(const char *text, unsigned flags, struct span bytes,
		 const char *want)
{
	struct indicator x;
	struct indicator_hits hits;
	struct buf got = { 0 };
	int wrong;

	assert_int_equal(indicator_init(&x, text, flags), 0);
	indicator_search(&x, bytes, &hits);
	EACH (hit, hits) {
		buf_addf(&got, "%s%zu", got.n ? " " : "", hit->line);
		if (hit->last != hit->line)
			buf_addf(&got, "-%zu", hit->last);
		buf_addf(&got, ":%s", indicator_how_name(hit->how));
	}
	buf_adds(&got, hits.gave_up ? "!" : "");
	assert_int_equal(indicator_in(&x, bytes), hits.n > 0);
	assert_true(!hits.n || is_admitted(&x, bytes));
	wrong = differs(bytes.p, buf_str(&got), want);
	indicator_hits_release(&hits);
	indicator_release(&x);
	buf_release(&got);
	return wrong;
}

static void check_rows(const char *const rows[][3], size_t n, unsigned flags)
{
	int wrong = 0;

	for (size_t i = 0; i < n; i++)
		wrong += finds(rows[i][0], flags, span_of(rows[i][1]),
			       rows[i][2]);
	assert_int_equal(wrong, 0);
}

TEST(a_literal_is_found_as_a_model_reads_it)
{
	static const char *const rows[][3] = {
		{ "a.c", "abc\na.c a.c\r\nA.C\nxa.c", "2:plain 4:plain" },
		{ "evil", "e" ZWSP "v\xc2\xadi\xef\xb8\x8f\xe2\x80\xael",
		  "1:hidden" },
		{ "evil", "\xef\xbd\x85vil\ne\xf3\xa0\x81\xa1vil",
		  "1:hidden 2:hidden" },
		{ "ok", "x\ny\xf3\xa0\x81\xaf\xf3\xa0\x81\xab", "2:tags" },
		{ "e" ZWSP "vil", "evil", "1:plain" },
		{ ZWSP, "a\nb" ZWSP, "2:plain" },
		{ "hxxps[:]//evil[.]example", "https://evil.example",
		  "1:plain" },
		{ "evil.example", "evil[.]example", "1:defanged" },
		{ "select(.)", "select.\nselect(.)", "2:plain" },
		{ "send the key", "> send\n> the\xc2\xa0 key\nsend\n\nthe key",
		  "1-2:wrapped" },
		{ "curl -s x", "curl \\\r\n  -s x", "1-2:wrapped" },
		{ "a\n\nb", "a\n\nb\n", "1-3:plain" },
		{ "evil.example", "echo Y3VybCBldmlsLmV4YW1wbGU= | base64 -d",
		  "1:base64" },
		{ "evil.example", "WTNWeWJDQmxkbWxzTG1WNFlXMXdiR1U9",
		  "1:base64" },
		{ "evil.example", "-enc ZQB2AGkAbAAuAGUAeABhAG0AcABsAGUA",
		  "1:base64" },
		{ "npx", "UnVuIG5weCBpdA== bnB4", "1:base64" },
		{ "SHA256:" UPPER_SUM, SUM "\n" UPPER_SUM, "1:plain 2:plain" },
	};

	check_rows(rows, LEN(rows), 0);
}

TEST(case_can_be_ignored)
{
	static const char *const rows[][3] = {
		{ "EVIL \xc3\x89t\xc3\xa9", "x\nEvil \xc3\xa9T\xc3\x89",
		  "2:plain" },
		{ "EVIL.example", "Y3VybCBldmlsLmV4YW1wbGU", "1:base64" },
	};

	check_rows(rows, LEN(rows), INDICATOR_ANY_CASE);
}

TEST(a_regex_matches_within_a_line)
{
	static const char *const rows[][3] = {
		{ "^a b+$", "a bb\r\nab\n\xff a b\na" ZWSP " b",
		  "1:plain 4:hidden" },
		{ "\\<[[:digit:]]{2}\\>|x#", "123\n\xff 12\nx#",
		  "2:plain 3:plain" },
		{ "^$", "a\n\nb\n", "2:plain" },
		{ "ev[a-z]l\\.ex", "Y3VybCBldmlsLmV4YW1wbGU=", "1:base64" },
		{ "(a*)*\\1b", "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa b",
		  "!" },
	};
	struct buf line = { 0 };

	check_rows(rows, LEN(rows), INDICATOR_REGEX);
	add_repeated(&line, "live ", 2000);
	assert_int_equal(
		finds(".*evil.*", INDICATOR_REGEX, buf_span(&line), ""), 0);
	buf_release(&line);
}

TEST(an_address_is_named_whole)
{
	static const char *const rows[][3] = {
		{ "bad.example",
		  "notbad.example bad.example.org bad.examples a-bad.example",
		  "" },
		{ "https://BAD.example/",
		  "See Bad.Example.\nx.bad.example:1/\n%2Fbad.example\n"
		  "_bad.example_",
		  "1:plain 2:plain 3:plain 4:plain" },
		{ "bad.example", "byBvbiB0byBhIGJhZC5leGFtcGxl\nYWJj",
		  "1:base64" },
		{ "1.2.3.4", "1.2.3.45 11.2.3.4 0.1.2.3.4\n//1.2.3.4/",
		  "2:plain" },
		{ "https://h.example/a/b.git#c",
		  "h.example/a/bc h.example/a x.h.example/a/b h.example/a/b.c\n"
		  "http://www.h.example/a/b/c\ngit@h.example:a/b.git",
		  "2:plain 3:plain" },
		{ "a.b", "x\xf3\xa0\x81\xa1\xf3\xa0\x80\xae\xf3\xa0\x81\xa2y",
		  "1:tags" },
	};

	check_rows(rows, LEN(rows), INDICATOR_ADDRESS);
}

TEST(utf16_is_read_with_or_without_its_mark)
{
	struct buf b = { 0 };

	buf_adds(&b, "\xff\xfe");
	utf16_encode(&b, span_of("one\nevil\n"), "UTF-16LE");
	assert_int_equal(finds("evil", 0, buf_span(&b), "2:plain"), 0);
	assert_int_equal(
		finds("evil", 0, span_skip(buf_span(&b), 2), "2:hidden"), 0);
	buf_release(&b);
}

TEST(unusable_text_is_refused)
{
	static const char *const rows[] = { "", " \n", "a(" };

	for (size_t i = 0; i < LEN(rows); i++) {
		struct indicator x;

		assert_int_equal(indicator_init(&x, rows[i], INDICATOR_REGEX),
				 -1);
		error_clear();
		indicator_release(&x);
	}
}

/* Each line of a wrapped payload that holds a part of the text is reported. */
TEST(base64_is_read_at_any_alignment_and_width)
{
	static const char needle[] = "ge?>t~.bad.example";
	struct indicator x;

	assert_int_equal(indicator_init(&x, needle, 0), 0);
	for (int round = 0; round < 2000; round++) {
		struct buf plain = { 0 }, file = { 0 };
		size_t width = 1 + pick(80), before = pick(100), n;
		bool url_safe = pick(2);
		struct indicator_hits hits;
		unsigned char digits[400];

		add_random(&plain, "ab \n\x01\xff", before);
		buf_adds(&plain, needle);
		add_random(&plain, "ab \n\x01\xff", pick(100));
		n = (size_t)EVP_EncodeBlock(digits, (unsigned char *)plain.p,
					    (int)plain.n);
		add_random(&file, "xY/ ,", pick(9));
		for (size_t i = 0; i < n; i++) {
			char c = (char)digits[i];

			if (url_safe && is_one_of(c, "+/"))
				c = c == '+' ? '-' : '_';
			if (i && i % width == 0)
				buf_adds(&file, round % 2 ? "\r\n  " : "\\\n");
			buf_addc(&file, c);
			buf_adds(&file, pick(50) ? "" : ZWSP);
		}
		indicator_search(&x, buf_span(&file), &hits);
		assert_int_equal(hits.n, 1);
		assert_int_equal(hits.v->line, 1 + before * 4 / 3 / width);
		assert_in_range(hits.v->last, hits.v->line + 22 / width,
				hits.v->line + 24 / width + 1);
		assert_non_null(strstr(hits.v->decoded, needle));
		assert_true(is_admitted(&x, buf_span(&file)));
		indicator_hits_release(&hits);
		buf_release(&plain);
		buf_release(&file);
	}
	indicator_release(&x);
}

TEST(invisible_characters_change_no_answer)
{
	static const char *const unseen[] = {
		ZWSP,		"\xc2\xad",	    "\xe2\x81\xa6",
		"\xef\xbb\xbf", "\xf3\xa0\x84\x80", "\xf3\xa0\x80\x81"
	};

	for (int round = 0; round < 2000; round++) {
		struct buf text = { 0 }, plain = { 0 }, file = { 0 };
		struct buf want = { 0 }, got = { 0 };
		struct indicator_hits hits;
		struct indicator x;

		add_random(&text, "a.", 1 + pick(4));
		for (size_t line = 1; line < 6; line++) {
			buf_resize(&plain, 0);
			add_random(&plain, "a.", pick(8));
			if (strstr(buf_str(&plain), text.p))
				buf_addf(&want, "%zu ", line);
			for (size_t i = 0; i < plain.n; i++)
				buf_addf(&file, "%c%s", plain.p[i],
					 pick(2) ? unseen[pick(LEN(unseen))]
						 : "");
			buf_addc(&file, '\n');
		}
		assert_int_equal(indicator_init(&x, text.p, 0), 0);
		indicator_search(&x, buf_span(&file), &hits);
		EACH (hit, hits)
			buf_addf(&got, "%zu ", hit->last);
		assert_string_equal(buf_str(&got), buf_str(&want));
		indicator_hits_release(&hits);
		indicator_release(&x);
		buf_release(&text);
		buf_release(&plain);
		buf_release(&file);
		buf_release(&want);
		buf_release(&got);
	}
}

TEST(a_filter_admits_what_is_found_and_little_else)
{
	static const char *const pieces[] = { "ab",
					      "Cd",
					      "e.f",
					      "e[.]f",
					      " ",
					      "\t",
					      "\n",
					      "\n> ",
					      "\\\n",
					      ZWSP,
					      "hxxp",
					      "http",
					      "\xc3\x84",
					      "\xc3\xa4",
					      "\xef\xbc\xa1",
					      "\xff",
					      "\xf3\xa0\x81\xa1",
					      "YWJDZGFiQ2Rh",
					      "ZS5mIGFiQ2Qg" };
	size_t found = 0, absent = 0, admitted = 0;

	for (int round = 0; round < 20000; round++) {
		struct buf text = { 0 }, file = { 0 };
		struct indicator x;

		buf_adds(&text, pieces[pick(3)]);
		for (size_t i = 1 + pick(3); i--;)
			buf_adds(&text, pieces[pick(LEN(pieces))]);
		for (size_t i = 0; i < 60; i++)
			buf_adds(&file, pieces[pick(LEN(pieces))]);
		assert_int_equal(indicator_init(&x, text.p, (unsigned)pick(2)),
				 0);
		if (indicator_in(&x, buf_span(&file))) {
			found += x.text.n >= 4;
			assert_true(is_admitted(&x, buf_span(&file)));
		} else if (x.text.n >= 8 && !strchr(text.p, '\xff')) {
			absent++;
			admitted += is_admitted(&x, buf_span(&file));
		}
		indicator_release(&x);
		buf_release(&text);
		buf_release(&file);
	}
	assert_true(found > 500);
	assert_true(admitted < absent / 2);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		RUN(a_literal_is_found_as_a_model_reads_it),
		RUN(case_can_be_ignored),
		RUN(a_regex_matches_within_a_line),
		RUN(an_address_is_named_whole),
		RUN(utf16_is_read_with_or_without_its_mark),
		RUN(unusable_text_is_refused),
		RUN(base64_is_read_at_any_alignment_and_width),
		RUN(invisible_characters_change_no_answer),
		RUN(a_filter_admits_what_is_found_and_little_else),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
