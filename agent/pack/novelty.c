#include "agent/pack/novelty.h"

#include "scanner/base/clock.h"
#include "scanner/base/error.h"
#include "scanner/base/path.h"
#include "scanner/base/table.h"
#include "scanner/text/diff.h"
#include "scanner/text/excerpt.h"
#include "scanner/text/fence.h"
#include "scanner/text/plain.h"

#define EXCERPT 160

/* The largest text that a glance searches. */
#define GLANCE_BYTES (128 << 10)

struct novelty_search {
	struct novelties *out;
	const struct trait_rules *rules;
	content_fn *load;
	void *context;
	const struct tree *before, *after;
	bool glance, late;
	int64_t deadline; /* of a glance */

	/* Sets of hashes, of what the older tree has: */
	struct map lines, traits, searched_lines;
	struct map runnable;   /* the kind and content of each script or hook */
	struct map gone_lines; /* those of scripts whose paths are gone */
	struct map own; /* names of functions, and of files that are listed */

	struct map listed; /* from a trait's hash to its index, plus 1 */
	/* For each trait that is listed: */
	VEC(struct unconfirmed {
		uint64_t key;
		char *word; /* a file that has the trait has this, or NULL */
	}) candidates;
	struct map places;

	/* The file that is being read: */
	const struct tree_file *file;
	const char *name; /* its path inside its skill */
	struct buf bytes, converted, scratch;
	struct span text;
	bool minor;
};

/* Indentation and spacing make no line new. */
static uint64_t line_hash(struct novelty_search *c, struct span line)
{
	char *to;
	size_t n = 0;

	line = span_trim(line);
	buf_resize(&c->scratch, 0);
	to = buf_room(&c->scratch, line.n + 1);
	for (size_t i = 0; i < line.n; i++)
		if (!is_space(line.p[i]) || !is_space(line.p[i - 1]))
			to[n++] = (char)(is_space(line.p[i]) ? ' ' : line.p[i]);
	return hash_bytes((struct span){ to, n });
}

static uint64_t mix(uint64_t a, uint64_t b)
{
	uint64_t both[] = { a, b };

	return hash_bytes(KEY(both));
}

static uint64_t content_key(enum trait_kind kind, const struct tree_file *f)
{
	return mix(kind, hash_bytes(digest_span(&f->hash)));
}

/* `b` may be NULL. */
static bool same_content(const struct tree_file *a, const struct tree_file *b)
{
	return b && digest_eq(&a->hash, &b->hash);
}

/* The part of the path that is inside the innermost skill. */
static const char *inside_skill(const struct tree *t, const char *path)
{
	for (size_t n = strlen(path); n--;) {
		char *file;
		bool found;

		if (path[n] != '/')
			continue;
		file = xformat("%.*s/" SKILL_FILE, (int)n, path);
		found = tree_find(t, file);
		free(file);
		if (found)
			return path + n + 1;
	}
	return path;
}

/* Returns false if the record lacks content that the file has. */
static bool read_file(struct novelty_search *c, const struct tree *t,
		      const struct tree_file *f)
{
	bool known = f->type != TREE_LARGE && f->type != TREE_UNREAD;

	c->file = f;
	c->name = inside_skill(t, f->path);
	c->minor = traits_are_minor(c->rules, c->name);
	buf_resize(&c->bytes, 0);
	buf_resize(&c->converted, 0);
	if (tree_has_content(f) &&
	    c->load(c->context, &f->hash, &c->bytes) < 0) {
		error_clear();
		known = false;
	}
	/* A stray NUL stops neither a shell nor an agent. */
	if (!plain_text(buf_span(&c->bytes), &c->converted, &c->text) &&
	    (fence_applies(f->path) || span_starts(buf_span(&c->bytes), "#!") ||
	     span_ends(span_of(f->path), "sh")))
		c->text = plain_decode(buf_span(&c->bytes), &c->converted);
	if (c->glance && c->text.n > GLANCE_BYTES) {
		c->late = true;
		c->text.n = 0;
	}
	return known;
}

/* Does a glance pass over this file? */
static bool skips(struct novelty_search *c, const struct tree *t,
		  const struct tree_file *f)
{
	if (!c->glance)
		return false;
	c->late = c->late || clock_steady() > c->deadline;
	return c->late || traits_are_minor(c->rules, inside_skill(t, f->path));
}

static enum trait_kind file_kind(const struct novelty_search *c)
{
	const struct tree_file *f = c->file;

	return traits_of_file(c->rules, c->name,
			      f->type == TREE_LINK ? 0 : f->mode,
			      buf_span(&c->bytes));
}

static bool is_unsearched(void *context, struct span text)
{
	struct novelty_search *c = context;

	return !(*map_at(&c->searched_lines, line_hash(c, text)))++;
}

/* A rule is new on each line that it matches; anything else, only once. */
static uint64_t trait_key(struct novelty_search *c, const struct trait *t)
{
	uint64_t key = mix(t->kind, line_hash(c, t->subject));

	return t->kind == TRAIT_FINDING ? mix(key, line_hash(c, t->text)) : key;
}

static void learn_trait(void *context, const struct trait *t)
{
	struct novelty_search *c = context;

	*map_at(&c->traits, trait_key(c, t)) = 1;
	if (t->kind == TRAIT_FUNCTION)
		*map_at(&c->own, hash_bytes(t->subject)) = 1;
}

static void learn_traits(struct novelty_search *c)
{
	struct trait_search search = { c->rules, is_unsearched, learn_trait, c,
				       .names_only = true };

	traits_find(&search, c->file->path, c->text);
}

static void learn_file(struct novelty_search *c, const struct tree_file *f)
{
	const struct tree_file *successor = tree_find(c->after, f->path);
	struct buf line = { 0 };
	enum trait_kind kind;
	struct span rest;
	size_t count = 0;

	read_file(c, c->before, f);
	kind = file_kind(c);
	if (kind != TRAIT_NONE)
		*map_at(&c->runnable, content_key(kind, f)) = 1;
	for (rest = c->text; traits_next_line(&rest, &line, &count);) {
		uint64_t hash = line_hash(c, buf_span(&line));

		*map_at(&c->lines, hash) = 1;
		if (!successor && kind != TRAIT_NONE)
			*map_at(&c->gone_lines, mix(kind, hash)) = 1;
	}
	if (!same_content(f, successor))
		learn_traits(c);
	buf_release(&line);
}

/* Most of a pack is unchanged, and searching all of it would take seconds. */
static void learn_if_useful(struct novelty_search *c, const struct tree_file *f)
{
	bool loaded = false;

	EACH (candidate, c->candidates) {
		if (!candidate->word || map_get(&c->traits, candidate->key))
			continue;
		if (!loaded)
			read_file(c, c->before, f);
		loaded = true;
		if (span_has(c->text, candidate->word)) {
			learn_traits(c);
			return;
		}
	}
}

static void novelty_release(struct novelty *n)
{
	free(n->subject);
	free(n->file);
	free(n->text);
}

static bool is_new_line(void *context, struct span text)
{
	struct novelty_search *c = context;

	return !map_get(&c->lines, line_hash(c, text));
}

/* What a harness reads comes first, then a skill's other files, tests last. */
static int weight(const struct novelty_search *c)
{
	if (c->minor)
		return 0;
	if (str_eq(c->name, SKILL_FILE))
		return 3;
	return c->name != c->file->path ? 2 : 1;
}

/* The last word of the subject; NULL for what only a new line can have. */
static char *word_of(const struct trait *t)
{
	size_t space = span_find_last(t->subject, " ");

	if (t->kind == TRAIT_FINDING || t->kind == TRAIT_RISKY)
		return NULL;
	return span_dup(
		span_skip(t->subject, space < t->subject.n ? space + 1 : 0));
}

static void note_trait(void *context, const struct trait *t)
{
	struct novelty_search *c = context;
	uint64_t key = trait_key(c, t), *index;
	uint64_t place = mix(key, mix((uintptr_t)c->file, t->line));
	struct novelty *n;

	if (t->kind == TRAIT_FUNCTION) {
		*map_at(&c->own, hash_bytes(t->subject)) = 1;
		return;
	}
	if (map_get(&c->traits, key) || (*map_at(&c->places, place))++ ||
	    (t->kind != TRAIT_HOOK && t->kind != TRAIT_PROGRAM &&
	     !is_new_line(c, t->text)))
		return;
	index = map_at(&c->listed, key);
	if (!*index) {
		PUSH(*c->out,
		     (struct novelty){ .kind = t->kind, .rank = t->rank });
		*index = c->out->n;
		PUSH(c->candidates, (struct unconfirmed){ key, word_of(t) });
	}
	n = &c->out->v[*index - 1];
	if (n->places++ && weight(c) <= n->weight)
		return;
	novelty_release(n);
	n->subject = excerpt(t->subject, t->kind == TRAIT_RISKY ? t->at : 0,
			     EXCERPT);
	n->file = xstrdup(c->file->path);
	n->line = t->line;
	n->text = excerpt(t->text, t->at, EXCERPT);
	n->minor = c->minor;
	n->weight = weight(c);
}

/* Lists the file if it is a script or a hook. `old` was at its path. */
static void note_file(struct novelty_search *c, const struct tree_file *old)
{
	const struct tree_file *f = c->file;
	struct novelty n = { .kind = file_kind(c),
			     .places = 1,
			     .is_file = true,
			     .minor = c->minor,
			     .weight = weight(c) };
	struct span rest = c->text;
	struct buf text = { 0 };
	size_t lines = 0, moved = 0, count = 0;

	if (n.kind == TRAIT_NONE ||
	    (map_get(&c->runnable, content_key(n.kind, f)) &&
	     str_eq(f->link, old ? old->link : NULL) &&
	     (!old || digest_eq(&old->hash, &f->hash))))
		return;
	for (size_t number = 1; traits_next_line(&rest, &text, &count);
	     number = count + 1) {
		struct span line = span_trim(buf_span(&text));

		if (!line.n || span_starts(line, "#!"))
			continue;
		lines++;
		moved += map_get(&c->gone_lines,
				 mix(n.kind, line_hash(c, line)));
		if (!n.line && is_new_line(c, line)) {
			n.line = number;
			n.text = excerpt(line, 0, EXCERPT);
		}
	}
	buf_release(&text);
	/* A script that was renamed and edited keeps most of its lines. */
	n.changed = old ? map_get(&c->runnable, content_key(n.kind, old))
			: 2 * moved > lines;
	n.rank = !(f->mode & 0111);
	n.subject = xstrdup(f->path);
	n.file = xstrdup(f->path);
	if (!n.changed)
		*map_at(&c->own, hash_bytes(span_of(path_base(f->path)))) = 1;
	PUSH(*c->out, n);
	PUSH(c->candidates, (struct unconfirmed){ 0 });
}

static void judge_file(struct novelty_search *c, const struct tree_file *old,
		       const struct tree_file *f)
{
	struct trait_search search = { c->rules, is_new_line, note_trait, c,
				       .no_findings = c->glance };
	bool known = read_file(c, c->after, f);

	if (!same_content(f, old) &&
	    (!traits_find(&search, f->path, c->text) || !known))
		strings_add(&c->out->unread, f->path);
	note_file(c, old);
}

/* A function is no program, and a new script has been listed as a script. */
static bool is_own_program(const struct novelty_search *c,
			   const struct novelty *n)
{
	return n->kind == TRAIT_PROGRAM &&
	       !strings_has(&c->rules->notable, n->subject) &&
	       map_get(&c->own, hash_bytes(span_of(n->subject)));
}

static void drop_known(struct novelty_search *c)
{
	size_t kept = 0;

	for (size_t i = 0; i < c->candidates.n; i++) {
		struct unconfirmed *candidate = &c->candidates.v[i];
		struct novelty *n = &c->out->v[i];

		/* A search that was cut short has confirmed nothing. */
		if (c->late ||
		    (candidate->word && (map_get(&c->traits, candidate->key) ||
					 is_own_program(c, n))))
			novelty_release(n);
		else
			c->out->v[kept++] = *n;
		free(candidate->word);
	}
	c->out->n = kept;
}

/* A finding leads even if it is in a test, where it may have been hidden. */
static int by_danger(const void *left, const void *right)
{
	const struct novelty *a = left, *b = right;
	int order = COMPARE(a->minor && a->kind != TRAIT_FINDING,
			    b->minor && b->kind != TRAIT_FINDING);

	order = order ? order : COMPARE(a->kind, b->kind);
	order = order ? order : COMPARE(a->minor, b->minor);
	order = order ? order : COMPARE(a->changed, b->changed);
	order = order ? order : COMPARE(a->rank, b->rank);
	order = order ? order : COMPARE(b->weight, a->weight);
	order = order ? order : strcmp(a->file, b->file);
	order = order ? order : COMPARE(a->line, b->line);
	return order ? order : strcmp(a->subject, b->subject);
}

/* Goes by the names and the hashes, and reads nothing. */
static void list_hooks(struct novelty_search *c)
{
	struct tree_pair at = { 0 };

	while (tree_next_pair(&at, c->before, c->after)) {
		const char *name =
			at.b ? inside_skill(c->after, at.b->path) : NULL;

		if (name && !same_content(at.b, at.a) &&
		    traits_of_file(c->rules, name, 0, span_of("")) ==
			    TRAIT_HOOK)
			PUSH(*c->out,
			     (struct novelty){ .kind = TRAIT_HOOK,
					       .subject = xstrdup(at.b->path),
					       .file = xstrdup(at.b->path),
					       .is_file = true,
					       .changed = at.a,
					       .minor = traits_are_minor(
						       c->rules, name) });
	}
}

static void compare_trees(struct novelty_search *c)
{
	struct tree_pair at = { 0 };

	*c->out = (struct novelties){ 0 };
	EACH (f, *c->before)
		if (!skips(c, c->before, f))
			learn_file(c, f);
	while (tree_next_pair(&at, c->before, c->after))
		if (at.b && !tree_same_file(at.a, at.b) &&
		    !skips(c, c->after, at.b))
			judge_file(c, at.a, at.b);
	EACH (f, *c->before)
		if (same_content(f, tree_find(c->after, f->path)) &&
		    !skips(c, c->before, f))
			learn_if_useful(c, f);
	drop_known(c);
	if (c->late)
		list_hooks(c);
	SORT(*c->out, by_danger);
	map_release(&c->lines);
	map_release(&c->searched_lines);
	map_release(&c->traits);
	map_release(&c->runnable);
	map_release(&c->gone_lines);
	map_release(&c->own);
	map_release(&c->listed);
	map_release(&c->places);
	free(c->candidates.v);
	buf_release(&c->bytes);
	buf_release(&c->converted);
	buf_release(&c->scratch);
}

void novelties_find(struct novelties *out, const struct trait_rules *rules,
		    content_fn *load, void *context, const struct tree *before,
		    const struct tree *after)
{
	compare_trees(&(struct novelty_search){
		out, rules, load, context, before, after, .glance = false });
}

void novelties_glance(struct novelties *out, const struct trait_rules *rules,
		      content_fn *load, void *context,
		      const struct tree *before, const struct tree *after,
		      int64_t deadline)
{
	compare_trees(&(struct novelty_search){ out, rules, load, context,
						before, after, .glance = true,
						.deadline = deadline });
}

void novelties_release(struct novelties *list)
{
	EACH (n, *list)
		novelty_release(n);
	free(list->v);
	strings_release(&list->unread);
	*list = (struct novelties){ 0 };
}
