#include "agent/store/intact.h"

#include "agent/store/source_index.h"
#include "agent/store/sql.h"

#define EVIDENCE_OF_SKILL \
	ENTRY_SELECT      \
	"WHERE type IN ('version', 'attribution', 'replay') AND skill = ? "

struct entry_check {
	struct store *store;
	bool with_index;
	bool intact;
};

bool entry_is_intact(const struct entry *e)
{
	struct digest hash = chain_hash(e);

	return digest_eq(&hash, &e->hash);
}

/* A reader sees one moment throughout, and so counts only once. */
bool chain_has_holes(struct store *s)
{
	if (s->writer || !s->counted)
		s->holes = sql_int(s,
				   "SELECT (SELECT count(*) FROM entry) != "
				   "(SELECT max(seq) FROM entry)",
				   NONE);
	s->counted = true;
	return s->holes;
}

static bool check_entry(void *context, const struct entry *e)
{
	struct entry_check *c = context;

	c->intact = entry_is_intact(e);
	if (c->intact && c->with_index && span_is(e->type, ENTRY_ATTRIBUTION))
		c->intact = mentions_check(c->store, e);
	return c->intact;
}

bool version_is_intact(struct store *s, int64_t skill, int64_t version)
{
	struct entry_check c = { .store = s, .intact = true };

	chain_rows(s,
		   sql_query(s, EVIDENCE_OF_SKILL "AND version = ?", INT(skill),
			     INT(version)),
		   check_entry, &c);
	return c.intact;
}

bool skill_is_intact(struct store *s, int64_t skill)
{
	struct entry_check c = { .store = s,
				 .with_index = true,
				 .intact = true };

	chain_rows(s, sql_query(s, EVIDENCE_OF_SKILL, INT(skill)), check_entry,
		   &c);
	return c.intact;
}
