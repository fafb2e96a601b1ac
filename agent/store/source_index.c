#include "agent/store/source_index.h"

#include "agent/store/sql.h"
#include "scanner/source/address.h"

/* The character after '/' is '0'. */
#define BELOW "address > ?2 || '/' AND address < ?2 || '0'"
/* The same page with any tags, which are hexadecimal. */
#define TAGGED "address > ?2 || '/&' AND address < ?2 || '/&g'"

char *cited_address(const struct cited *c)
{
	return c->skill ? address_of_skill(c->skill, c->version)
			: address_of(c->kind, c->locator);
}

/* Runs a statement on each row of an attribution. True if all gave a result. */
static bool each_row(struct store *s, const char *sql, struct version_id id,
		     const struct attribution *a)
{
	bool *cited = xcalloc(a->sources.n, sizeof(*cited)), all = true;

	EACH (c, a->citations)
		cited[c->source] = true;
	for (size_t i = 0; i < a->sources.n; i++) {
		char *address = cited_address(&a->sources.v[i]);

		address[address_indexed(address).n] = '\0';
		all &= sql_int(s, sql, INT(!cited[i]), TEXT(address),
			       INT(id.skill), INT(id.version)) != 0;
		free(address);
	}
	free(cited);
	return all;
}

void mentions_put(struct store *s, int64_t skill, int64_t version,
		  const struct attribution *a)
{
	each_row(s, "INSERT OR IGNORE INTO mention VALUES (?, ?, ?, ?)",
		 (struct version_id){ skill, version }, a);
}

bool mentions_check(struct store *s, const struct entry *e)
{
	struct attribution a;
	bool whole;

	attribution_from_entry(&a, e);
	whole = each_row(s,
			 "SELECT 1 FROM mention WHERE seen = ? AND address = ? "
			 "AND skill = ? AND version = ?",
			 (struct version_id){ e->skill, e->version }, &a);
	attribution_release(&a);
	return whole;
}

static void collect(struct store *s, sqlite3_stmt *q, struct version_ids *out)
{
	while (sql_row(s, q))
		PUSH(*out, (struct version_id){ sqlite3_column_int64(q, 0),
						sqlite3_column_int64(q, 1) });
}

void mentions_of(struct store *s, const char *address, unsigned flags,
		 struct version_ids *out)
{
	char *page = span_dup(address_page(address));
	int last = flags & MENTION_SEEN ? 1 : 0;

	for (int seen = 0; seen <= last; seen++) {
		collect(s,
			sql_query(s,
				  "SELECT skill, version FROM mention "
				  "WHERE seen = ?1 AND address = ?2",
				  INT(seen), TEXT(page)),
			out);
		collect(s,
			sql_query(
				s,
				flags & MENTION_BELOW
					? "SELECT skill, version FROM mention "
					  "WHERE seen = ?1 AND " BELOW
					: "SELECT skill, version FROM mention "
					  "WHERE seen = ?1 AND " TAGGED,
				INT(seen), TEXT(page)),
			out);
	}
	free(page);
}

bool mentions_any(struct store *s, const char *address)
{
	return sql_int(s,
		       "SELECT 1 FROM mention WHERE seen IN (0, ?1) AND "
		       "address = ?2 UNION ALL "
		       "SELECT 1 FROM mention WHERE seen IN (0, ?1) AND " BELOW,
		       INT(1), TEXT(address));
}
