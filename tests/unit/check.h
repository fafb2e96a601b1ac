/* What the unit tests share. */
#ifndef UNIT_CHECK_H
#define UNIT_CHECK_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "scanner/base/buf.h"
#include "scanner/base/path.h"

#define TEST(name) static void name(void **state __attribute__((unused)))
#define RUN(name) cmocka_unit_test(name)

/* A literal that may hold NULs. */
#define BYTES(literal) ((struct span){ literal, sizeof(literal) - 1 })

/* Below `n`, and the same in every run: SplitMix64 from a fixed seed. */
static inline size_t pick(size_t n)
{
	static uint64_t seed;
	uint64_t z = seed += UINT64_C(0x9e3779b97f4a7c15);

	z = (z ^ z >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
	z = (z ^ z >> 27) * UINT64_C(0x94d049bb133111eb);
	return (z ^ z >> 31) % n;
}

static inline void add_random(struct buf *out, const char *alphabet, size_t n)
{
	while (n--)
		buf_addc(out, alphabet[pick(strlen(alphabet))]);
}

static inline void add_repeated(struct buf *out, const char *text, size_t n)
{
	while (n--)
		buf_adds(out, text);
}

/* The real path of a new folder. tests/run removes it, with all of TMPDIR. */
static inline char *make_scratch_folder(void)
{
	const char *tmp = getenv("TMPDIR");
	char *made = path_join(tmp ? tmp : "/tmp", "unit.XXXXXX");
	char *real = mkdtemp(made) ? realpath(made, NULL) : NULL;

	free(made);
	return real;
}

/* Reports a wrong row of a table and returns 1, so that all rows get to run. */
static inline int differs(const char *input, const char *got, const char *want)
{
	if (str_eq(got, want))
		return 0;
	print_error("%s\n   got: %s\n  want: %s\n", input, got ? got : "NULL",
		    want ? want : "NULL");
	return 1;
}

#endif
