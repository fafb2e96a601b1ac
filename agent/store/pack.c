#include "agent/store/pack.h"

#include "agent/store/composed.h"
#include "agent/store/sql.h"

/* An entry's `version` is the number of its install. */
#define PACKS "WHERE type = '" ENTRY_PACK "' AND skill = 0 "

/* A commit may be named by this many of its first digits, as in git. */
#define ABBREVIATION_MIN 4

static const struct {
	const char *name;
	size_t offset;
} texts[] = {
	{ "key", offsetof(struct pack, key) },
	{ "place", offsetof(struct pack, place) },
	{ "name", offsetof(struct pack, name) },
	{ "installer", offsetof(struct pack, installer) },
	{ "record", offsetof(struct pack, record) },
	{ "source", offsetof(struct pack, source) },
	{ "revision", offsetof(struct pack, revision) },
	{ "commit", offsetof(struct pack, commit) },
	{ "folder", offsetof(struct pack, folder) },
	{ "market", offsetof(struct pack, market) },
	{ "market_source", offsetof(struct pack, market_source) },
};

static const char *const awaited_names[] = { NULL, "arrival", "update" };

/* The first few are never NULL. */
#define TEXTS_REQUIRED 4

static char **text_of(const struct pack *p, size_t i)
{
	return (char **)((char *)p + texts[i].offset);
}

void pack_release(struct pack *p)
{
	for (size_t i = 0; i < LEN(texts); i++)
		free(*text_of(p, i));
	strings_release(&p->addresses);
	EACH (m, p->members) {
		free(m->path);
		free(m->stamp);
		free(m->replaced);
	}
	free(p->members.v);
	free(p->leftovers.v);
	*p = (struct pack){ 0 };
}

void packs_release(struct packs *list)
{
	EACH (p, *list)
		pack_release(p);
	free(list->v);
	*list = (struct packs){ 0 };
}

static void encode_members(json_object *body, const struct pack *p)
{
	json_object *list = json_set_array(body, "skills");

	EACH (m, p->members) {
		json_object *o = json_add_object(list);

		json_set_bytes(o, "path", m->path);
		json_set_int(o, "skill", m->skill);
		json_set_int(o, "version", m->version);
		if (m->first != m->version)
			json_set_int(o, "first", m->first);
		if (m->stamp)
			json_set_bytes(o, "stamp", m->stamp);
		if (m->guessed)
			json_set_bool(o, "guessed", true);
		if (m->altered)
			json_set_bool(o, "altered", true);
		if (m->awaited)
			json_set_str(o, "awaited", awaited_names[m->awaited]);
		if (m->replaced)
			json_set_bytes(o, "replaced", m->replaced);
	}
	if (p->leftovers.n)
		list = json_set_array(body, "leftovers");
	EACH (skill, p->leftovers)
		json_add(list, json_object_new_int64(*skill));
}

static void encode_rest(json_object *body, const struct pack *p)
{
	json_set_int(body, "number", p->number);
	for (size_t i = 0; i < LEN(texts); i++)
		if (*text_of(p, i))
			json_set_bytes(body, texts[i].name, *text_of(p, i));
	json_set_strings(body, "addresses", &p->addresses);
	if (p->worktree)
		json_set_bool(body, "worktree", true);
	if (p->gone)
		json_set_bool(body, "gone", true);
}

static bool encode_alike(void (*encode)(json_object *, const struct pack *),
			 const struct pack *a, const struct pack *b)
{
	json_object *x = json_object_new_object();
	json_object *y = json_object_new_object();
	bool same;

	encode(x, a);
	encode(y, b);
	same = json_object_equal(x, y);
	json_object_put(x);
	json_object_put(y);
	return same;
}

bool pack_same_members(const struct pack *a, const struct pack *b)
{
	return encode_alike(encode_members, a, b);
}

bool pack_same(const struct pack *a, const struct pack *b)
{
	return encode_alike(encode_rest, a, b) && pack_same_members(a, b);
}

/* tenures_get() reads only the entries that list their members. */
static bool changes_tenures(const struct pack *p, const struct pack *before)
{
	EACH (address, p->addresses)
		if (!strings_has(&before->addresses, *address))
			return true;
	return !pack_same_members(p, before) ||
	       !str_eq(p->source, before->source) ||
	       !str_eq(p->market_source, before->market_source);
}

void pack_append(struct store *s, struct pack *p, const struct pack *before)
{
	json_object *body = json_object_new_object();
	struct entry e = { .type = span_of(ENTRY_PACK),
			   .name = span_of(""),
			   .path = span_of("") };

	if (!p->install)
		p->install =
			1 + sql_int(s, "SELECT max(version) FROM entry " PACKS,
				    NONE);
	p->listed = before && !changes_tenures(p, before) ? before->listed : 0;
	encode_rest(body, p);
	if (p->listed)
		json_set_int(body, "listed", p->listed);
	else
		encode_members(body, p);
	e.version = p->install;
	e.body = json_dump(body);
	chain_append(s, &e);
	p->seq = e.seq;
	p->time = e.time;
	if (!p->listed)
		p->listed = e.seq;
	json_object_put(body);
}

static char *optional_bytes(json_object *o, const char *key)
{
	return json_str(o, key) ? json_bytes(o, key) : NULL;
}

static void decode_members(struct pack *p, json_object *body)
{
	JSON_EACH (it, json_get(body, "skills")) {
		struct pack_member m = {
			.path = optional_bytes(it.v, "path"),
			.skill = json_int(it.v, "skill"),
			.version = json_int(it.v, "version"),
			.first = json_int(it.v, "first"),
			.guessed = json_true(it.v, "guessed"),
			.altered = json_true(it.v, "altered"),
			.stamp = optional_bytes(it.v, "stamp"),
			.replaced = optional_bytes(it.v, "replaced"),
		};

		for (size_t i = 1; i < LEN(awaited_names); i++)
			if (json_is(it.v, "awaited", awaited_names[i]))
				m.awaited = (enum pack_awaited)i;
		if (!m.path)
			m.path = xstrdup("");
		if (!m.first)
			m.first = m.version;
		PUSH(p->members, m);
	}
	JSON_EACH (it, json_get(body, "leftovers"))
		PUSH(p->leftovers, json_int(it.v, ""));
}

/* Members that another entry lists are left for read_members(). */
static bool add_pack(void *list, const struct entry *e)
{
	json_object *body = json_parse(e->body, NULL);
	struct pack p = { .seq = e->seq,
			  .time = e->time,
			  .install = e->version,
			  .number = json_int(body, "number"),
			  .worktree = json_true(body, "worktree"),
			  .gone = json_true(body, "gone"),
			  .listed = json_int(body, "listed") };

	for (size_t i = 0; i < LEN(texts); i++) {
		*text_of(&p, i) = optional_bytes(body, texts[i].name);
		if (i < TEXTS_REQUIRED && !*text_of(&p, i))
			*text_of(&p, i) = xstrdup("");
	}
	JSON_EACH (it, json_get(body, "addresses"))
		PUSH(p.addresses, span_dup(json_text(it.v, "")));
	if (!p.listed) {
		p.listed = e->seq;
		decode_members(&p, body);
	}
	PUSH(*(struct packs *)list, p);
	json_object_put(body);
	return true;
}

static void read_members(struct store *s, struct pack *p)
{
	json_object *body;

	if (p->listed == p->seq)
		return;
	body = sql_json(s, "SELECT body FROM entry WHERE seq = ?",
			INT(p->listed));
	decode_members(p, body);
	json_object_put(body);
}

/* Seeks from install to install, so many entries cost nothing more. */
int64_t packs_last_seq(struct store *s)
{
	return sql_int(s, "SELECT max(seq) FROM entry " PACKS "AND version > ?",
		       INT(0));
}

void packs_latest(struct store *s, struct packs *out)
{
	size_t start = out->n;
	int64_t install = 0;

	while ((install = sql_int(s,
				  "SELECT min(version) FROM entry " PACKS
				  "AND version > ?",
				  INT(install))))
		chain_select(s, add_pack, out,
			     PACKS "AND version = ? ORDER BY seq DESC LIMIT 1",
			     INT(install));
	for (size_t i = start; i < out->n; i++)
		read_members(s, &out->v[i]);
}

const struct pack *packs_main(const struct packs *list, const char *key)
{
	const struct pack *best = NULL;

	EACH (p, *list)
		if (str_eq(p->key, key) &&
		    (!best || 2 * p->gone + p->worktree <
				      2 * best->gone + best->worktree))
			best = p;
	return best;
}

static void read_install(struct store *s, int64_t install, struct packs *out)
{
	chain_select(s, add_pack, out, PACKS "AND version = ? ORDER BY seq",
		     INT(install));
}

void pack_revisions(struct store *s, int64_t install, struct packs *out)
{
	struct packs all = { 0 };
	size_t start = out->n;

	read_install(s, install, &all);
	EACH (p, all) {
		struct pack *last = out->n > start ? &out->v[out->n - 1] : NULL;
		bool amends = last && last->number == p->number;

		/* A revision keeps the commit that last changed a skill. */
		if (p->gone || (amends && !p->record && p->listed != p->seq &&
				!str_eq(p->revision, last->revision)))
			continue;
		read_members(s, p);
		if (amends) {
			p->seq = last->seq;
			p->time = last->time;
			pack_release(last);
			out->n--;
		}
		PUSH(*out, *p);
		*p = (struct pack){ 0 };
	}
	packs_release(&all);
}

static bool abbreviates(const char *text, const char *id)
{
	return strlen(text) >= ABBREVIATION_MIN &&
	       span_starts(span_of(id), text);
}

int64_t pack_revision_named(struct store *s, int64_t install, const char *text)
{
	int64_t exact = 0, numbered = 0, abbreviated = 0, n = 0;
	struct packs all = { 0 };

	if (!span_number(span_of(text), &n))
		n = 0;
	read_install(s, install, &all);
	EACH (p, all) {
		if (str_eq(p->revision, text))
			exact = p->number;
		if (p->number == n)
			numbered = n;
		if (abbreviates(text, p->commit) ||
		    (abbreviates(text, p->revision) &&
		     !strchr(p->revision, '.')))
			abbreviated = p->number;
	}
	packs_release(&all);
	return exact ? exact : numbered ? numbered : abbreviated;
}

const struct pack_member *pack_member_at(const struct pack *p, const char *path)
{
	EACH (m, p->members)
		if (str_eq(m->path, path))
			return m;
	return NULL;
}

const struct pack_member *pack_member_of(const struct pack *p, int64_t skill)
{
	EACH (m, p->members)
		if (m->skill == skill)
			return m;
	return NULL;
}

bool pack_member_altered(struct store *s, const struct pack_member *m)
{
	return m->altered ||
	       (m->guessed &&
		composed_any(s, (struct version_id){ m->skill, m->version }));
}

int64_t pack_member_ousted(struct store *s, const struct pack_member *m,
			   char **source)
{
	struct packs states = { 0 };
	int64_t first = 0;

	chain_select(s, add_pack, &states,
		     PACKS "AND instr(body, '\"replaced\":') ORDER BY seq",
		     NONE);
	EACH (p, states) {
		const struct pack_member *other = pack_member_of(p, m->skill);

		if (first || !other || !other->replaced ||
		    other->first <= m->version)
			continue;
		first = other->first;
		if (source)
			*source = xstrdup(pack_origin(p));
	}
	packs_release(&states);
	return first;
}

bool pack_same_files(struct store *s, const struct version *a,
		     const struct version *b)
{
	struct tree_pair at = { 0 };
	struct tree x = { 0 }, y = { 0 };
	bool same;

	if (digest_eq(&a->tree, &b->tree))
		return true;
	baseline_get(s, a->skill, &a->tree, &x);
	baseline_get(s, b->skill, &b->tree, &y);
	same = x.n && x.n == y.n;
	while (same && tree_next_pair(&at, &x, &y))
		same = tree_same_file(at.a, at.b);
	tree_release(&x);
	tree_release(&y);
	return same;
}

/* The newest version with files, of those below `end`. */
static bool last_before(struct store *s, int64_t skill, int64_t end,
			struct version *v)
{
	while (version_get(s, skill, version_floor(s, skill, end - 1), v) &&
	       v->change == CHANGE_REMOVED) {
		end = v->number;
		version_release(v);
	}
	return v->skill;
}

/* The first version that came after the member's revision, or INT64_MAX. */
static int64_t end_of_revision(struct store *s, const struct pack_member *m,
			       const struct pack *next)
{
	const struct pack_member *then =
		next ? pack_member_of(next, m->skill) : NULL;
	int64_t end = 0;

	if (then && then->version > m->version)
		end = then->replaced && then->first > m->version
			      ? then->first
			      : then->version;
	else if (then)
		end = sql_int(s,
			      "SELECT min(version) FROM entry WHERE type = "
			      "'version' AND skill = ? AND version > ? AND "
			      "seq > ?",
			      INT(m->skill), INT(m->version), INT(next->seq));
	else if (version_floor(s, m->skill, INT64_MAX) > m->version)
		end = pack_member_ousted(s, m, NULL);
	return end ? end : INT64_MAX;
}

bool pack_member_edited(struct store *s, const struct pack_member *m,
			const struct pack *next, struct version *last)
{
	struct version installed;
	bool edited;

	if (!last_before(s, m->skill, end_of_revision(s, m, next), last))
		return false;
	edited = !version_get(s, m->skill, m->version, &installed) ||
		 !pack_same_files(s, &installed, last) ||
		 pack_member_altered(s, m);
	version_release(&installed);
	return edited;
}

bool packs_mention(struct store *s, const char *text)
{
	/* Only plain text stands in an entry as it is. */
	for (const char *c = text; *c; c++)
		if ((unsigned char)*c < ' ' || (*c & 0x80) ||
		    is_one_of(*c, "\"\\%"))
			return true;
	return sql_int(
		s, "SELECT 1 FROM entry " PACKS "AND instr(body, ?) LIMIT 1",
		TEXT(text));
}

/* Is it yet to be known which version the tenure begins with? */
static bool is_unsettled(const struct tenure *t)
{
	return !t->member || t->member->awaited == AWAITED_ARRIVAL;
}

/* The skill's tenure with this pack and source, unless that has ended. */
static struct tenure *lasting_tenure(struct tenure *t, const struct pack *p)
{
	while (t && (t->last != INT64_MAX || !str_eq(t->pack->key, p->key) ||
		     !str_eq(t->pack->source, p->source) ||
		     !str_eq(t->pack->market_source, p->market_source)))
		t = t->earlier;
	return t;
}

/*
 * A skill stays with its pack until another pack installs other files there.
 * So when only the remote changes, the version belongs to both. A leftover is
 * given as a member with no path.
 */
static void note_member(struct tenures *all, const struct pack *p,
			const struct pack_member *m)
{
	struct tenure *newest = table_get(&all->by_skill, KEY(m->skill));
	struct tenure *t = lasting_tenure(newest, p);

	if (!t || (m->replaced && m->first != t->first && !is_unsettled(t))) {
		t = xmalloc(sizeof(*t));
		*t = (struct tenure){ .skill = m->skill,
				      .first = 1,
				      .last = INT64_MAX,
				      .earlier = newest };
		PUSH(all->all, t);
		table_put(&all->by_skill, KEY(m->skill), t);
	}
	t->pack = p;
	if (!m->path)
		return;
	if (is_unsettled(t)) {
		t->first = m->first;
		t->replaced = m->replaced;
	}
	t->member = m;
	for (struct tenure *old = newest; old && t->replaced;
	     old = old->earlier)
		if (old != t && old->first < t->first && old->member)
			old->last = MIN(old->last, t->first - 1);
}

/* What is made anew in the place of a removed skill is not the pack's. */
static void end_at_removal(struct store *s, struct tenure *t)
{
	int64_t removed = sql_int(
		s,
		"SELECT max(version) FROM entry WHERE type = 'version' AND "
		"skill = ? AND version > ? AND version <= ? AND "
		"instr(body, '\"change\":\"removed\"') AND "
		"NOT instr(body, '\"operation\":') AND "
		"NOT instr(body, '\"checkout\":')",
		INT(t->skill), INT(t->member->version), INT(t->last));

	if (removed)
		t->last = removed;
}

/*
 * The skill that was replaced is not the pack's when it is put back, unless it
 * lies in the pack's own folder.
 */
static void end_at_return(struct store *s, struct tenure *t)
{
	struct version ousted;
	int64_t back;

	if (!last_before(s, t->skill, t->first, &ousted))
		return;
	back = version_with_tree(s, t->skill, &ousted.tree);
	if (back > t->member->version)
		t->last = MIN(t->last, back - 1);
	version_release(&ousted);
}

void tenures_get(struct store *s, struct tenures *out)
{
	struct packs states = { 0 }, now = { 0 };
	struct table listed = { 0 };

	*out = (struct tenures){ 0 };
	chain_select(s, add_pack, &states,
		     PACKS "AND NOT instr(body, '\"listed\":') ORDER BY seq",
		     NONE);
	EACH (state, states) {
		struct pack *p = xmalloc(sizeof(*p));

		*p = *state;
		PUSH(out->states, p);
		EACH (m, p->members)
			note_member(out, p, m);
		EACH (skill, p->leftovers)
			note_member(out, p,
				    &(struct pack_member){ .skill = *skill });
	}
	free(states.v);
	packs_latest(s, &now);
	EACH (p, now)
		EACH (m, p->members)
			table_put(&listed, KEY(m->skill), p->key);
	EACH (it, out->all) {
		struct tenure *t = *it;

		if (t->member &&
		    !str_eq(table_get(&listed, KEY(t->skill)), t->pack->key))
			end_at_removal(s, t);
		if (t->member && t->replaced && !t->pack->folder)
			end_at_return(s, t);
	}
	table_release(&listed, NULL);
	packs_release(&now);
}

void tenures_release(struct tenures *t)
{
	EACH (each, t->all)
		free(*each);
	free(t->all.v);
	EACH (p, t->states) {
		pack_release(*p);
		free(*p);
	}
	free(t->states.v);
	table_release(&t->by_skill, NULL);
	*t = (struct tenures){ 0 };
}

static const struct tenure *tenure_at(const struct tenures *all, int64_t skill,
				      int64_t version)
{
	const struct tenure *best = NULL;

	for (const struct tenure *t = table_get(&all->by_skill, KEY(skill)); t;
	     t = t->earlier)
		if (version >= t->first && version <= t->last &&
		    (!best || (!best->member && t->member)))
			best = t;
	return best;
}

const struct pack *pack_of(const struct tenures *t, int64_t skill,
			   int64_t version)
{
	const struct tenure *found = tenure_at(t, skill, version);

	return found ? found->pack : NULL;
}

const char *pack_replaced(const struct tenures *t, int64_t skill,
			  int64_t version)
{
	for (const struct tenure *each = table_get(&t->by_skill, KEY(skill));
	     each; each = each->earlier)
		if (each->first == version && each->replaced)
			return each->replaced;
	return NULL;
}

bool packs_share_source(const struct pack *a, const struct pack *b)
{
	if (a->source && b->source && a->addresses.n && b->addresses.n)
		return str_eq(a->addresses.v[0], b->addresses.v[0]);
	return str_eq(a->key, b->key);
}

const char *pack_origin(const struct pack *p)
{
	return p->source ? p->source : p->name;
}
