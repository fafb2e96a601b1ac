#include "agent/store/copy.h"

#include "agent/store/fingerprint_key.h"
#include "agent/store/sql.h"

/* The versions of all copies of the item ?1. */
#define OF_ITEM                                                         \
	"INDEXED BY entry_subject WHERE type = 'version' AND skill IN " \
	"(SELECT ?1 UNION SELECT skill FROM copy WHERE item = ?1) "
#define IS_CHECKOUT "(instr(body, '\"checkout\":true') > 0)"
#define IS_PUT_AWAY \
	"(" IS_CHECKOUT " AND instr(body, '\"change\":\"removed\"'))"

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

void copy_put(struct store *s, int64_t skill, int64_t item,
	      struct copy_keys keys)
{
	sql_run(s, "REPLACE INTO copy VALUES (?, ?, ?, ?, ?)", INT(skill),
		INT(item), INT(keys.here), INT(keys.anywhere),
		INT(keys.plugin));
}

bool copy_is_known(struct store *s, int64_t skill)
{
	return sql_int(s, "SELECT 1 FROM copy WHERE skill = ?", INT(skill));
}

bool copy_is_in_plugin(struct store *s, int64_t skill)
{
	return sql_int(s, "SELECT plugin FROM copy WHERE skill = ?",
		       INT(skill));
}

int64_t item_with_keys(struct store *s, struct copy_keys keys)
{
	int64_t item = 0;

	if (keys.here)
		item = sql_int(s, "SELECT min(item) FROM copy WHERE here = ?",
			       INT(keys.here));
	if (!item && keys.anywhere)
		item = sql_int(s,
			       "SELECT min(item) FROM copy WHERE anywhere = ?",
			       INT(keys.anywhere));
	return item;
}

void copies_named(struct store *s, const char *name, int64_t limit,
		  struct versions *out)
{
	int64_t skill = INT64_MAX;
	struct version v;

	while (limit-- &&
	       (skill = sql_int(s,
				"SELECT max(skill) FROM entry INDEXED BY "
				"entry_name WHERE type = 'version' AND "
				"name = ? AND skill < ?",
				TEXT(name), INT(skill))))
		if (version_latest(s, skill, &v))
			PUSH(*out, v);
}

int64_t item_next_number(struct store *s, int64_t item,
			 const struct digest *tree, int64_t previous)
{
	struct version twin;
	int64_t number;

	item_version_with_tree(s, item, tree, &twin);
	number = twin.checkout ? 0 : twin.number;
	version_release(&twin);
	if (number > previous)
		return number;
	/* A worktree that comes and goes must not use up the item's numbers. */
	number = sql_int(
		s,
		"SELECT max((SELECT version FROM entry WHERE type = 'version' "
		"AND skill = c.skill AND NOT " IS_PUT_AWAY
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

void item_changes(struct store *s, const struct version *v, int64_t own,
		  struct version_ids *out)
{
	sqlite3_stmt *q = sql_query(
		s,
		"SELECT skill, version, seq FROM entry "
		"INDEXED BY entry_subject WHERE type = 'version' AND skill IN "
		"(SELECT ?1 UNION SELECT skill FROM copy WHERE item = ?1 "
		"EXCEPT SELECT ?2) AND NOT " IS_CHECKOUT " UNION ALL "
		"SELECT * FROM (SELECT skill, version, seq FROM entry "
		"INDEXED BY entry_subject WHERE type = 'version' AND "
		"skill = ?2 AND version < ?3 AND NOT " IS_CHECKOUT
		" ORDER BY version DESC LIMIT ?4) ORDER BY seq DESC",
		INT(copy_item(s, v->skill)), INT(v->skill), INT(v->previous),
		INT(own));

	while (sql_row(s, q))
		PUSH(*out,
		     (struct version_id){ sql_number(q, 0), sql_number(q, 1) });
}

void item_added_texts(struct store *s, const struct version *v, int64_t limit,
		      added_text_fn *fn, void *context)
{
	sqlite3_stmt *q = sql_query(
		s,
		"SELECT written, print FROM added WHERE rowid IN "
		"(SELECT rowid FROM added WHERE seq < ?2 AND skill IN "
		"(SELECT ?1 UNION SELECT skill FROM copy WHERE item = ?1) "
		"ORDER BY seq DESC LIMIT ?3) AND written <= ?4",
		INT(copy_item(s, v->skill)), INT(v->seq), INT(limit),
		INT(v->written));
	struct buf fingerprint = { 0 };

	while (sql_row(s, q)) {
		fingerprint_unlock(s, sql_bytes(q, 1), &fingerprint);
		fn(context, sql_number(q, 0), buf_span(&fingerprint));
	}
	buf_release(&fingerprint);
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
