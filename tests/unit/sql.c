#include "tests/unit/check.h"

#include "agent/store/sql.h"

/* Adds a digit for each row, and the rows of the next depth after it. */
static void nest(struct store *s, int depth, struct buf *out)
{
	sqlite3_stmt *q =
		sql_query(s, "SELECT ?1 UNION ALL SELECT ?1 + 5", INT(depth));

	while (sql_row(s, q)) {
		buf_addf(out, "%d", sqlite3_column_int(q, 0));
		if (depth < 3)
			nest(s, depth + 1, out);
	}
}

TEST(a_statement_can_be_nested_in_itself)
{
	struct store *s = store_open_empty("/nonexistent");
	size_t prepared = s->statements.n;
	struct buf got = { 0 };

	nest(s, 1, &got);
	assert_string_equal(buf_str(&got), "12387386238738");
	assert_int_equal(s->statements.n - prepared, 3);
	assert_false(store_failed(s));
	buf_release(&got);
	store_close(s);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		RUN(a_statement_can_be_nested_in_itself),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
