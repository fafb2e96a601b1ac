#include "tests/unit/check.h"

#include "agent/revoke/resolve.h"
#include "agent/store/sql.h"
#include "scanner/base/clock.h"
#include "scanner/base/error.h"

#define ID 7	  /* of the revocation */
#define WRITTEN 3 /* the last version to write a revoked line */

enum waiver_case { NO_WAIVER, VALID, EXPIRED, OLDER, FOR_ANOTHER };

struct row {
	const char *want;
	enum revoke_mode mode;
	enum ground lineage, text;
	enum waiver_case waiver;
	bool unchecked;
};

static int resolves(const struct row *row, size_t number)
{
	struct revocation r = { .id = ID, .mode = row->mode };
	struct taint t = { .lineage = { row->lineage, WRITTEN },
			   .text = { row->text, WRITTEN },
			   .unchecked = row->unchecked };
	struct waiver w = { 0 };
	char *name = xformat("row %zu", number);
	int wrong;

	if (row->waiver) {
		w.version = row->waiver == OLDER ? WRITTEN - 1 : WRITTEN;
		w.expires = clock_now() + (row->waiver == EXPIRED ? -DAY : DAY);
		PUSH(w.revocations, row->waiver == FOR_ANOTHER ? ID + 1 : ID);
	}
	wrong = differs(name,
			resolve_state_name(resolve_taint(&r, &t, &w).state),
			row->want);
	waiver_release(&w);
	free(name);
	return wrong;
}

TEST(a_taint_is_weighed_by_ground_mode_and_waiver)
{
	/* clang-format off */
	static const struct row rows[] = {
		{ "clear", MODE_BALANCED, GROUND_NONE, GROUND_NONE, NO_WAIVER, false },
		{ "clear", MODE_STRICT, GROUND_NONE, GROUND_NONE, NO_WAIVER, false },
		{ "refused", MODE_BALANCED, GROUND_ROOT, GROUND_NONE, NO_WAIVER, false },
		{ "refused", MODE_BALANCED, GROUND_RECORDED, GROUND_NONE, NO_WAIVER, false },
		{ "refused", MODE_BALANCED, GROUND_CONFIRMED, GROUND_NONE, NO_WAIVER, false },
		{ "refused", MODE_BALANCED, GROUND_INFERRED, GROUND_RETURNED, NO_WAIVER, false },
		{ "unresolved", MODE_BALANCED, GROUND_NONE, GROUND_INFERRED, NO_WAIVER, false },
		{ "refused", MODE_STRICT, GROUND_NONE, GROUND_INFERRED, NO_WAIVER, false },

		{ "waived", MODE_BALANCED, GROUND_RECORDED, GROUND_NONE, VALID, false },
		{ "refused", MODE_BALANCED, GROUND_RECORDED, GROUND_NONE, EXPIRED, false },
		{ "refused", MODE_BALANCED, GROUND_RECORDED, GROUND_NONE, OLDER, false },
		{ "refused", MODE_BALANCED, GROUND_RECORDED, GROUND_NONE, FOR_ANOTHER, false },
		{ "refused", MODE_BALANCED, GROUND_ROOT, GROUND_NONE, VALID, false },
		{ "refused", MODE_STRICT, GROUND_RECORDED, GROUND_NONE, VALID, false },

		{ "unknown", MODE_BALANCED, GROUND_NONE, GROUND_NONE, NO_WAIVER, true },
		{ "unknown", MODE_BALANCED, GROUND_NONE, GROUND_NONE, VALID, true },
		{ "unknown", MODE_BALANCED, GROUND_INFERRED, GROUND_NONE, NO_WAIVER, true },
		{ "refused", MODE_STRICT, GROUND_INFERRED, GROUND_NONE, NO_WAIVER, true },
		{ "refused", MODE_BALANCED, GROUND_RECORDED, GROUND_NONE, NO_WAIVER, true },
		{ "waived", MODE_BALANCED, GROUND_RECORDED, GROUND_NONE, VALID, true },
	};
	/* clang-format on */
	int wrong = 0;

	for (size_t i = 0; i < LEN(rows); i++)
		wrong += resolves(&rows[i], i + 1);
	assert_int_equal(wrong, 0);
}

TEST(a_failed_read_is_unknown_and_not_clear)
{
	struct store *s = store_open_empty("/nonexistent");
	struct version v = { .skill = 1, .number = 1 };
	struct revocations none = { 0 };
	struct resolution r;

	assert_int_equal(resolve_latest(s, &none, &v).state, RESOLVE_CLEAR);
	sql_run(s, "SELECT * FROM no_such_table", NONE);
	assert_int_equal(resolve_latest(s, &none, &v).state, RESOLVE_UNKNOWN);
	assert_int_equal(resolve_version(s, &none, &v, &r), -1);
	assert_int_equal(r.state, RESOLVE_UNKNOWN);
	error_clear();
	store_close(s);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		RUN(a_taint_is_weighed_by_ground_mode_and_waiver),
		RUN(a_failed_read_is_unknown_and_not_clear),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
