#include "agent/store/copy.h"

#include "agent/store/sql.h"

/* The versions of all copies of the item ?1. */
#define OF_ITEM                                                         \
	"INDEXED BY entry_subject WHERE type = 'version' AND skill IN " \
	"(SELECT ?1 UNION SELECT skill FROM copy WHERE item = ?1) "
#define IS_CHECKOUT "(instr(body, '\"checkout\":true') > 0)"

int64_t copy_item(struct store *s, int64_t skill)
{
	int64_t item =
		sql_int(s, "SELECT item FROM copy WHERE skill = ?", INT(skill));

	return item ? item : skill;
}

void copies_of(struct store *s, int64_t skill, struct versions *out)
{
	sqlite3_stmt *q = sql_query(
		s, "SELECT ?1 UNION SELECT skill FROM copy WHERE item = ?2",
		INT(skill), INT(copy_item(s, skill)));
	struct version v;

	while (sql_row(s, q))
		if (version_latest(s, sql_number(q, 0), &v))
			PUSH(*out, v);
}

void copy_put(struct store *s, int64_t skill, int64_t item, int64_t key)
{
	sql_run(s, "REPLACE INTO copy VALUES (?, ?, ?)", INT(skill), INT(item),
		INT(key));
}

bool copy_is_known(struct store *s, int64_t skill)
{
	return sql_int(s, "SELECT 1 FROM copy WHERE skill = ?", INT(skill));
}

int64_t item_with_key(struct store *s, int64_t key)
{
	return sql_int(s, "SELECT min(item) FROM copy WHERE key AND key = ?",
		       INT(key));
}

int64_t item_next_number(struct store *s, int64_t item,
			 const struct digest *tree, int64_t previous)
{
	struct version twin;
	int64_t number;

	item_version_with_tree(s, item, tree, &twin);
	number = twin.change != CHANGE_REMOVED ? twin.number : 0;
	version_release(&twin);
	if (number > previous)
		return number;
	/* A worktree that comes and goes must not use up the item's numbers. */
	number = sql_int(
		s,
		"SELECT max((SELECT version FROM entry WHERE type = 'version' "
		"AND skill = c.skill AND NOT " IS_CHECKOUT
		" ORDER BY version DESC LIMIT 1)) FROM (SELECT ?1 AS skill "
		"UNION SELECT skill FROM copy WHERE item = ?1) AS c",
		INT(item));
	return MAX(number, previous) + 1;
}

bool item_version_numbered(struct store *s, int64_t item, int64_t number,
			   struct version *v)
{
	return version_at_seq(s,
			      sql_int(s,
				      "SELECT seq FROM entry " OF_ITEM
				      "AND version = ?2 ORDER BY " IS_CHECKOUT
				      ", seq LIMIT 1",
				      INT(item), INT(number)),
			      v);
}

bool item_version_with_tree(struct store *s, int64_t item,
			    const struct digest *tree, struct version *v)
{
	struct digest_text hex = digest_hex(tree);

	return version_at_seq(
		s,
		sql_int(s,
			"SELECT seq FROM entry INDEXED BY entry_tree WHERE "
			"type = 'version' AND skill IN (SELECT ?1 UNION SELECT "
			"skill FROM copy WHERE item = ?1) AND substr(body, "
			"instr(body, '\"tree\":') + 8, 8) = substr(?2, 1, 8) "
			"AND "
			"instr(body, ?2) ORDER BY " IS_CHECKOUT
			", version DESC, seq LIMIT 1",
			INT(item), TEXT(hex.s)),
		v);
}

bool item_step_back(struct store *s, int64_t item, struct version *v)
{
	int64_t seq = v->seq ? v->seq : INT64_MAX;

	version_release(v);
	return version_at_seq(s,
			      sql_int(s,
				      "SELECT max(seq) FROM entry " OF_ITEM
				      "AND seq < ?2 AND NOT " IS_CHECKOUT,
				      INT(item), INT(seq)),
			      v);
}

void item_history(struct store *s, int64_t seq, const struct version *upto,
		  int64_t since, int64_t limit, struct versions *out)
{
	struct version next;
	bool latest = !version_next(s, upto, &next);
	sqlite3_stmt *q = sql_query(s,
				    "SELECT seq FROM entry " OF_ITEM
				    "AND seq < ?2 AND time >= ?3 "
				    "AND (skill = ?4 OR NOT " IS_CHECKOUT ") "
				    "ORDER BY seq DESC LIMIT ?5",
				    INT(copy_item(s, upto->skill)),
				    INT(latest ? seq : MIN(seq, upto->seq + 1)),
				    INT(since), INT(upto->skill), INT(limit));
	struct version v;

	while (sql_row(s, q))
		if (version_at_seq(s, sql_number(q, 0), &v))
			PUSH(*out, v);
	version_release(&next);
}
