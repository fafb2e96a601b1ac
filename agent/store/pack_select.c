#include "agent/store/pack_select.h"

#include "agent/store/fingerprint_key.h"
#include "agent/store/label.h"
#include "scanner/base/error.h"
#include "scanner/base/path.h"
#include "scanner/base/utf8.h"
#include "scanner/pack/source.h"
#include "scanner/source/address.h"

/* What was typed, in each form that it is compared in. */
struct pack_query {
	const char *text;
	unsigned ways;
	char *real; /* NULL unless the text is spelled as a path */
	struct strings addresses;
};

static bool is_plugin(const struct pack *p, const char *text)
{
	struct span rest = span_of(text), name;

	return p->market && span_cut(&rest, '@', &name) &&
	       span_is(name, p->name) && span_is(rest, p->market);
}

static bool has_name(const struct pack *p, const char *text)
{
	size_t n = strlen(p->installer);

	if (!strncmp(text, p->installer, n) && text[n] == ':')
		text += n + 1;
	return str_eq(p->name, text) || is_plugin(p, text) ||
	       str_eq(path_base(p->name), text) ||
	       (!p->record && p->folder && !p->worktree &&
		str_eq(path_base(p->folder), text));
}

/* Is the text the OWNER/NAME that this source ends with? */
static bool is_short_for(const char *text, const char *source)
{
	char *key = source && *source != '/' ? pack_source_key(source) : NULL;
	const char *path = key ? strchr(key, '/') : NULL;
	char *typed = xformat("https://host/%s", text);
	char *wanted = pack_source_key(typed);
	bool same = path && wanted && strchr(path + 1, '/') &&
		    str_eq(strchr(wanted, '/'), path);

	free(key);
	free(typed);
	free(wanted);
	return same;
}

static bool fits(const struct pack *p, const struct pack_query *q)
{
	if ((q->ways & PACK_BY_NAME) && has_name(p, q->text))
		return true;
	if ((q->ways & PACK_BY_FOLDER) && q->real && p->folder) {
		/* A plugin's folder, or the one that has all its versions. */
		const char *below = path_below(p->folder, q->real);

		if (below && (!*below || (p->market && !strchr(below, '/'))))
			return true;
	}
	if (!(q->ways & PACK_BY_SOURCE))
		return false;
	/* Under strict privacy, this is how the source is shown. */
	if (span_starts(span_of(q->text), ADDRESS_KEYED))
		return str_eq(p->source, q->text);
	EACH (address, q->addresses)
		if (strings_has(&p->addresses, *address))
			return true;
	return !is_one_of(*q->text, "/.~") &&
	       (is_short_for(q->text, p->source) ||
		is_short_for(q->text, p->market_source));
}

static void add_address(struct pack_query *q, const struct digest *key,
			const char *source)
{
	char *address = source ? pack_address(source) : NULL;

	if (address && key)
		PUSH(q->addresses, address_hide(key, address));
	if (address)
		PUSH(q->addresses, address);
}

static void move_fitting(struct packs *all, const struct pack_query *q,
			 bool empty, struct packs *out)
{
	EACH (p, *all)
		if (p->key && !p->members.n == empty && fits(p, q)) {
			PUSH(*out, *p);
			*p = (struct pack){ 0 };
		}
}

void packs_named(struct store *s, const char *cwd, const char *text,
		 unsigned ways, struct packs *out)
{
	struct pack_query q = { .text = text, .ways = ways };
	struct packs all = { 0 };
	size_t start = out->n;
	struct digest key;

	packs_latest(s, &all);
	if (!all.n)
		return;
	if (strchr(text, '/') || str_in(text, ". .. ~")) {
		char *absolute = path_absolute(cwd, text);

		q.real = absolute ? path_real(absolute) : NULL;
		free(absolute);
	}
	if ((ways & PACK_BY_SOURCE) && (q.real || strchr(text, ':'))) {
		const struct digest *k =
			fingerprint_key_read(s, &key) ? &key : NULL;
		char *url = pack_source_url(text);

		add_address(&q, k, url);
		add_address(&q, k, q.real);
		free(url);
	}
	move_fitting(&all, &q, false, out);
	if (out->n == start)
		move_fitting(&all, &q, true, out);
	strings_release(&q.addresses);
	free(q.real);
	packs_release(&all);
}

/* Adds the installs that fit. Returns the revision in the text, or NULL. */
static const char *find(struct store *s, const char *cwd, const char *text,
			struct packs *out)
{
	const char *at = strrchr(text, '@');
	char *name;

	packs_named(s, cwd, text, PACK_BY_ANY, out);
	if (out->n || !at || !at[1])
		return NULL;
	name = span_dup((struct span){ text, (size_t)(at - text) });
	packs_named(s, cwd, name, PACK_BY_ANY, out);
	free(name);
	return at + 1;
}

/* Is the working directory in the install's clone, or in its project? */
static bool is_here(const struct pack *p, const char *cwd)
{
	const char *place = p->folder ? p->folder : p->record;
	char *dir = place && cwd && !p->worktree ? xstrdup(place) : NULL;
	bool here = dir && (p->folder || path_up(dir)) && path_below(cwd, dir);

	free(dir);
	return here;
}

static const struct pack *choose(const struct packs *list, const char *cwd)
{
	const struct pack *here = NULL;
	size_t near = 0;
	bool one = true;

	EACH (p, *list) {
		one &= str_eq(p->key, list->v->key);
		if (is_here(p, cwd)) {
			here = p;
			near++;
		}
	}
	if (near == 1)
		return here;
	return one && list->n ? packs_main(list, list->v->key) : NULL;
}

int pack_select(struct store *s, const char *cwd, const char *text,
		struct pack *p, int64_t *number)
{
	struct packs list = { 0 };
	const char *revision = find(s, cwd, text, &list);
	const struct pack *chosen = choose(&list, cwd);
	int rc = list.n ? -1 : SELECT_UNKNOWN;

	*p = (struct pack){ 0 };
	*number = chosen && revision
			  ? pack_revision_named(s, chosen->install, revision)
			  : 0;
	if (chosen) {
		*p = *chosen;
		list.v[chosen - list.v] = (struct pack){ 0 };
		rc = revision && !*number ? -1 : 0;
	}
	packs_release(&list);
	return rc;
}

static bool names_only(struct store *s, const char *text, const struct pack *p)
{
	struct packs list = { 0 };
	bool only;

	if (text)
		packs_named(s, "/", text, PACK_BY_ANY, &list);
	only = list.n;
	EACH (other, list)
		only &= str_eq(other->key, p->key);
	packs_release(&list);
	return only;
}

/* Adds an operand that fits no other pack, and then what else tells of it. */
static void add_choice(struct buf *out, struct store *s, const struct pack *p)
{
	char *name = xformat("%s:%s%s%s", p->installer, p->name,
			     p->market ? "@" : "", p->market ? p->market : "");
	const char *ways[] = { name, p->source, p->folder };
	size_t best = 0;

	while (best < LEN(ways) && !names_only(s, ways[best], p))
		best++;
	best %= LEN(ways);
	label_word(out, ways[best]);
	for (size_t i = 1; i < LEN(ways); i++)
		if (i != best && ways[i])
			buf_addf(out, "  %s", ways[i]);
	free(name);
}

int packs_raise_ambiguous(struct store *s, const struct packs *list,
			  const char *text)
{
	error_invalid("'%s' fits several packs; name one as its line starts:",
		      text);
	EACH (p, *list) {
		struct buf line = { 0 }, shown = { 0 };

		if (packs_main(list, p->key) != p)
			continue;
		add_choice(&line, s, p);
		utf8_escape(&shown, buf_span(&line));
		error_invalid("  %s", buf_str(&shown));
		buf_release(&shown);
		buf_release(&line);
	}
	return -1;
}

int pack_select_raise(struct store *s, const char *cwd, const char *text)
{
	struct packs list = { 0 };
	const char *revision = find(s, cwd, text, &list);
	const struct pack *chosen = choose(&list, cwd);

	if (!list.n)
		error_missing("no pack '%s' is on record", text);
	else if (!chosen)
		packs_raise_ambiguous(s, &list, text);
	else
		error_missing("'%s' has no revision '%s' on record; "
			      "'skilltrail log' lists those of a pack",
			      chosen->name, revision ? revision : "");
	packs_release(&list);
	return -1;
}
