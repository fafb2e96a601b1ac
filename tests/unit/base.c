#include "tests/unit/check.h"

#include <openssl/hmac.h>

#include "scanner/base/clock.h"
#include "scanner/base/digest.h"
#include "scanner/base/suggest.h"
#include "scanner/base/table.h"
#include "scanner/base/utf8.h"

TEST(sha256_has_its_known_answer)
{
	static const char hex[] = "ba7816bf8f01cfea414140de5dae2223"
				  "b00361a396177a9cb410ff61f20015ad";
	struct digest d = digest_of(span_of("abc")), back;

	assert_true(str_eq(digest_hex(&d).s, hex));
	assert_true(digest_from_hex(span_of(hex), &back));
	assert_true(digest_eq(&d, &back));
	assert_false(digest_from_hex(span_of(hex + 1), &back));
	assert_int_equal(digest_short(&d), UINT64_C(0xba7816bf8f01cfea));
}

TEST(a_keyed_digest_is_hmac_of_the_label_a_nul_and_the_data)
{
	for (size_t n = 0; n < 200; n++) {
		struct digest key = digest_of(KEY(n)), got, want;
		struct buf message = { 0 };

		buf_add(&message, BYTES("label\0"));
		add_random(&message, "ab\xff\n", n);
		got = digest_keyed(&key, "label",
				   span_skip(buf_span(&message), 6));
		assert_non_null(HMAC(EVP_sha256(), key.bytes, sizeof(key.bytes),
				     (const unsigned char *)message.p,
				     message.n, want.bytes, NULL));
		assert_true(digest_eq(&got, &want));
		buf_release(&message);
	}
}

TEST(times_are_parsed)
{
	static const char *const rows[][2] = {
		{ "2026-03-01T09:30:00Z", "2026-03-01T09:30:00.000Z" },
		{ "2026-03-01t09:30:07.123456789z",
		  "2026-03-01T09:30:07.123Z" },
		{ "2026-03-01 00:30:00.5+05:30", "2026-02-28T19:00:00.500Z" },
		{ "2026-03-01T09:30-0800", "2026-03-01T17:30:00.000Z" },
		{ "2024-02-29", "2024-02-28T22:00:00.000Z" },
		{ "1969-12-31T23:59:59.250Z", "1969-12-31T23:59:59.250Z" },
		{ "0201-09-09T01:46:40Z", "0201-09-09T01:46:40.000Z" },
		{ "2026-02-29", NULL },
		{ "2026-00-10", NULL },
		{ "2026-13-01", NULL },
		{ "2026-03-00", NULL },
		{ "2026-3-1", NULL },
		{ "2026-03-01T24:00", NULL },
		{ "2026-03-01T09", NULL },
		{ "2026-03-01T09:30Zx", NULL },
		{ "", NULL },
	};
	int wrong = 0;

	setenv("TZ", "EET-2", 1);
	tzset();
	for (size_t i = 0; i < LEN(rows); i++) {
		int64_t time = 0;
		bool valid = clock_parse(span_of(rows[i][0]), &time);
		struct clock_text text = clock_iso(time);

		wrong += differs(rows[i][0], valid ? text.s : NULL, rows[i][1]);
	}
	assert_int_equal(wrong, 0);
}

TEST(lengths_of_time_are_parsed)
{
	int64_t length = 0;

	assert_true(clock_parse_length(span_of("30ms"), &length));
	assert_int_equal(length, 30);
	assert_true(clock_parse_length(span_of("3 days"), &length));
	assert_int_equal(length, 259200000);
	assert_false(clock_parse_length(span_of("3"), &length));
	assert_false(clock_parse_length(span_of("-3d"), &length));
	assert_false(
		clock_parse_length(span_of("99999999999999999w"), &length));
}

static void expect_text(void (*convert)(struct buf *, struct span),
			struct span in, const char *want)
{
	struct buf out = { 0 };

	convert(&out, in);
	assert_string_equal(buf_str(&out), want);
	buf_release(&out);
}

TEST(text_is_made_safe_to_show)
{
	expect_text(utf8_escape, BYTES("a\t\u00e9\033[2J\r\n\0\x7f"),
		    "a\t\u00e9\\x1b[2J\\r\\n\\x00\\x7f");
	expect_text(utf8_escape, BYTES("\xc2\x9b\u200b\u3164\U000e0041"),
		    "\\u{9b}\\u{200b}\\u{3164}\\u{e0041}");
	expect_text(utf8_escape, BYTES("\xc0\xaf\xed\xa0\x80\xe2\x82"),
		    "\\xc0\\xaf\\xed\\xa0\\x80\\xe2\\x82");
	expect_text(utf8_escape_controls, BYTES("a\r\n\rx\n\033\x9b\xe9"),
		    "a\r\n\\rx\n\\x1b\\x9b\xe9");
	expect_text(utf8_repair, BYTES("a\xff\u00e9\xc3"),
		    "a\ufffd\u00e9\ufffd");
	assert_int_equal(utf8_width(span_of("a\u4e2de\u0301")), 4);
}

TEST(utf16_is_converted_in_either_byte_order)
{
	struct buf text = { 0 }, wide = { 0 };

	utf16_decode(&text, BYTES("\0x\xd8\x3d\xde\0"), "UTF-16BE");
	utf16_decode(&text, BYTES("\x3d\xd8x\0\x3d\xd8y"), "UTF-16LE");
	assert_string_equal(buf_str(&text), "x\U0001f600\ufffdx\ufffd");
	utf16_encode(&wide, BYTES("x\xe9"), "UTF-16BE");
	assert_true(span_eq(buf_span(&wide), BYTES("\0x\xff\xfd")));
	buf_release(&text);
	buf_release(&wide);
}

static void count(void *context, void *value)
{
	(void)value;
	++*(size_t *)context;
}

TEST(a_table_and_a_map_agree_with_an_array)
{
	static uint64_t counts[500];
	bool present[LEN(counts)] = { false };
	struct table t = { 0 };
	struct map m = { 0 };
	size_t size = 0, seen = 0;

	for (int round = 0; round < 20000; round++) {
		size_t i = pick(LEN(counts));

		assert_ptr_equal(table_get(&t, KEY(i)),
				 present[i] ? &counts[i] : NULL);
		assert_int_equal(map_get(&m, (uint64_t)(i + 1) << 40),
				 counts[i]);
		*map_at(&m, (uint64_t)(i + 1) << 40) = ++counts[i];
		size -= present[i];
		present[i] = pick(3);
		size += present[i];
		if (present[i])
			table_put(&t, KEY(i), &counts[i]);
		else
			table_remove(&t, KEY(i));
	}
	table_each(&t, count, &seen);
	assert_int_equal(seen, size);
	assert_int_equal(t.n, size);
	assert_true(table_add(&t, span_of("")));
	assert_false(table_add(&t, span_of("")));
	table_release(&t, NULL);
	map_release(&m);
}

TEST(formatting_grows_a_buffer)
{
	for (int width = 120; width < 140; width++) {
		struct buf b = { 0 };

		buf_addf(&b, "%*s", width, "x");
		assert_int_equal(b.n, width);
		assert_string_equal(b.p + width - 1, "x");
		buf_release(&b);
	}
}

TEST(a_close_name_is_suggested)
{
	static const char *const rows[][2] = {
		{ "balme", "blame" }, { "STATUS", "status" },
		{ "stat", "status" }, { "lgo", "log" },
		{ "remove", "" },
	};
	int wrong = 0;

	for (size_t i = 0; i < LEN(rows); i++) {
		struct span rest = span_of("log blame status verify"), name;
		struct suggestion s;

		suggestion_init(&s, rows[i][0]);
		while (span_cut(&rest, ' ', &name))
			suggest(&s, name);
		wrong += differs(rows[i][0], s.best, rows[i][1]);
	}
	assert_int_equal(wrong, 0);
}

TEST(span_between_needs_only_the_opening_text)
{
	assert_true(span_is(span_between(BYTES("a<b>c>"), "<", ">"), "b"));
	assert_true(span_is(span_between(BYTES("a<bc"), "<", ">"), "bc"));
	assert_true(span_is(span_between(BYTES("ab>c"), "<", ">"), ""));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		RUN(span_between_needs_only_the_opening_text),
		RUN(sha256_has_its_known_answer),
		RUN(a_keyed_digest_is_hmac_of_the_label_a_nul_and_the_data),
		RUN(times_are_parsed),
		RUN(lengths_of_time_are_parsed),
		RUN(text_is_made_safe_to_show),
		RUN(utf16_is_converted_in_either_byte_order),
		RUN(a_table_and_a_map_agree_with_an_array),
		RUN(formatting_grows_a_buffer),
		RUN(a_close_name_is_suggested),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
