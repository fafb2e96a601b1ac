#include "agent/elsewhere/holder_search.h"

#include "agent/elsewhere/returning.h"
#include "scanner/base/clock.h"
#include "scanner/text/plain.h"
#include "scanner/tree/file_walk.h"
#include "scanner/tree/imports.h"
#include "scanner/tree/snapshot.h"

/* For one search. A few trees can name each other billions of times. */
#define SEARCH_FOR (30 * SECOND)
#define STEPS_MAX 500000
#define DEPTH_MAX (2 * SNAPSHOT_DEPTH_MAX)

/* How far a chain of links and imports is followed. */
#define HOPS_MAX 6

#define TOO_LARGE "it is too large to search in the time allowed"
#define LOST "a part of the evidence is damaged or forgotten"

struct entry_result {
	struct holding_files holders;
	struct file_patterns leads; /* where its links and imports point */
};

/* The files of one item that the check needs to see. */
struct candidate_item {
	enum item_kind kind;
	const char *path;
	const struct version *latest; /* or NULL */
	bool every_file;
	VEC(struct item_file {
		char *name; /* within the item */
		const struct file_set_entry *entry;
		enum line_copy match;
	}) files; /* the main file comes first */
};

void holding_files_release(struct holding_files *list)
{
	EACH (h, *list)
		free(h->path);
	free(list->v);
	*list = (struct holding_files){ 0 };
}

static void result_free(void *value)
{
	struct entry_result *r = value;

	holding_files_release(&r->holders);
	file_patterns_release(&r->leads);
	free(r);
}

static void add_holders(struct holding_files *to,
			const struct holding_files *from)
{
	EACH (h, *from)
		PUSH(*to, (struct holding_file){ xstrdup(h->path), h->id });
}

static bool must_stop(struct holder_search *s, int depth)
{
	if (s->steps <= STEPS_MAX && clock_steady() <= s->deadline &&
	    depth <= DEPTH_MAX)
		return false;
	file_sets_fail(&s->sets, TOO_LARGE);
	return true;
}

/* What a table of a holder_judge has for this key, or else -1. */
static int recall(const struct table *t, struct span key)
{
	const int *known = table_get(t, key);

	return known ? *known : -1;
}

static void remember(struct table *t, struct span key, int value)
{
	int *known = xmalloc(sizeof(*known));

	*known = value;
	table_put(t, key, known);
}

static struct span content_key(const struct file_set_entry *file)
{
	return span_of(file->on_disk ? file->on_disk : file->id.s);
}

/* Reads no more of a credential than the record would keep of it. */
static bool read_content(struct holder_search *s,
			 const struct file_set_entry *e, struct buf *out)
{
	struct buf masked = { 0 }, scratch = { 0 };
	bool run = e->mode & S_IXUSR;
	enum credential_match match;

	if (!file_set_read(&s->sets, e, out))
		return false;
	match = ignore_credential(s->judge->ignore, e->name, buf_span(out));
	if (!match || s->judge->check->source.containing.indicator.is_digest)
		return true;
	if (run || match == CREDENTIAL_BY_CONTENT)
		credential_mask(&masked, plain_decode(buf_span(out), &scratch),
				run);
	buf_release(&scratch);
	buf_release(out);
	*out = masked;
	return true;
}

static enum line_copy match_of(struct holder_search *s,
			       const struct file_set_entry *e)
{
	/* The same bytes may be a credential under one name only. */
	char *key = xformat("%d %o %s",
			    ignore_credential_name(s->judge->ignore, e->name),
			    e->mode, content_key(e).p);
	int match = recall(&s->judge->matches, span_of(key));
	struct buf content = { 0 };

	if (match < 0 && !must_stop(s, 0) && read_content(s, e, &content)) {
		match = (int)returning_match(s->judge->check,
					     buf_span(&content));
		remember(&s->judge->matches, span_of(key), match);
	}
	buf_release(&content);
	free(key);
	return match < 0 ? COPY_NONE : (enum line_copy)match;
}

static struct file_set_entry *main_file(const struct file_set_folder *folder)
{
	EACH (e, *folder)
		if (str_eq(e->name, SKILL_FILE) && !S_ISDIR(e->mode))
			return e;
	return NULL;
}

/* A skill within this one is an item of its own. */
static void add_files(struct holder_search *s, struct candidate_item *item,
		      struct file_set_folder *folder, const char *above,
		      int depth)
{
	const struct ignore *ignore = s->judge->ignore;

	if (must_stop(s, depth))
		return;
	EACH (e, *folder) {
		if (S_ISREG(e->mode) && e != item->files.v->entry) {
			enum line_copy match = match_of(s, e);

			if (!match && !item->every_file)
				continue;
			PUSH(item->files,
			     (struct item_file){ item_path_join(above, e->name),
						 e, match });
			s->steps++;
		} else if (S_ISDIR(e->mode) &&
			   !ignore_folder(ignore, e->name) &&
			   !main_file(file_set_list(&s->sets, e))) {
			char *path = item_path_join(above, e->name);

			add_files(s, item, e->folder, path, depth + 1);
			free(path);
		}
	}
}

/* Of the items that have been at a path, one with a lineage tells the most. */
static const struct version *recorded_at(const struct holder_search *s,
					 const struct candidate_item *item)
{
	const struct scope_items *items =
		table_get(&s->scope->recorded, span_of(item->path));
	const struct version *best = NULL;
	bool best_descends = false;

	for (size_t i = 0; items && i < items->list.n; i++) {
		const struct version *v = items->list.v[i];
		bool descends =
			revoke_check_descendant(s->judge->check, v->skill);

		if ((v->kind == KIND_SKILL) == (item->kind == KIND_SKILL) &&
		    (!best || descends > best_descends ||
		     (descends == best_descends && v->seq > best->seq))) {
			best = v;
			best_descends = descends;
		}
	}
	return best;
}

/* Returns an enum resolve_state, or -1 if a file cannot be read. */
static int judge_files(struct holder_search *s,
		       const struct candidate_item *item)
{
	char *path = item_path_join(s->top, item->path);
	struct returning r = { .kind = item->kind,
			       .path = path,
			       .latest = item->latest };
	struct buf content = { 0 };
	bool read = true;
	int state;

	EACH (f, item->files) {
		read &= read_content(s, f->entry, &content);
		returning_add(&r, f->name, buf_span(&content));
	}
	state = (int)returning_resolve(&r, s->judge->check, s->judge->r);
	buf_release(&content);
	free(path);
	return read ? state : -1;
}

static bool is_refused(struct holder_search *s,
		       const struct candidate_item *item)
{
	struct buf key = { 0 };
	int state;

	buf_addf(&key, "%d %lld", item->kind,
		 item->latest ? (long long)item->latest->skill : 0);
	EACH (f, item->files)
		buf_addf(&key, "%c%s%c%s", '\0', f->name, '\0',
			 content_key(f->entry).p);
	state = recall(&s->judge->verdicts, buf_span(&key));
	if (state < 0 && !must_stop(s, 0) &&
	    (state = judge_files(s, item)) >= 0)
		remember(&s->judge->verdicts, buf_span(&key), state);
	if (state == RESOLVE_UNKNOWN)
		file_sets_fail(&s->sets, LOST);
	buf_release(&key);
	return state == RESOLVE_REFUSED;
}

static void add_holder(struct entry_result *out,
		       const struct candidate_item *item,
		       const struct item_file *f)
{
	char *path = item_path_join(item->path,
				    item->kind == KIND_SKILL ? f->name : "");

	PUSH(out->holders, (struct holding_file){ path, f->entry->id });
}

/*
 * Names the files with the strongest match, or the main file if the item is
 * refused for its lineage alone. `folder` is NULL for an item that is one file.
 */
static void search_item(struct holder_search *s, struct candidate_item item,
			const struct file_set_entry *main,
			struct file_set_folder *folder,
			struct entry_result *out)
{
	const struct revoke_check *c = s->judge->check;
	enum line_copy best = COPY_NONE;
	int64_t skill;

	item.latest = recorded_at(s, &item);
	skill = item.latest ? item.latest->skill : 0;
	item.every_file = skill && skill == c->source.skill;
	PUSH(item.files, (struct item_file){ xstrdup(main->name), main, 0 });
	if (folder && skill && source_spec_has_skill(&c->source, skill)) {
		add_holder(out, &item, item.files.v);
		goto out;
	}
	item.files.v->match = match_of(s, main);
	if (folder)
		add_files(s, &item, folder, "", 0);
	EACH (f, item.files)
		best = MAX(best, f->match);
	if ((best || (skill && revoke_check_descendant(c, skill))) &&
	    is_refused(s, &item))
		EACH (f, item.files)
			if (best ? f->match == best : f->entry == main)
				add_holder(out, &item, f);
out:
	EACH (f, item.files)
		free(f->name);
	free(item.files.v);
}

/* Adds a pattern below `target`, an absolute path, if that is in the set. */
static void add_lead(struct holder_search *s, const char *target,
		     const struct file_pattern *rest, struct entry_result *out)
{
	char *whole = path_resolve("/", target);
	const char *below = path_below(whole, s->top);

	if (below) {
		char *path = item_path_join(below, rest->path);

		file_patterns_add(&out->leads, rest->kind, path);
		s->steps++;
		free(path);
	}
	free(whole);
}

static void follow_link(struct holder_search *s,
			const struct file_set_entry *link, const char *path,
			const struct file_patterns *patterns,
			struct entry_result *out)
{
	char *dir = path_join(s->top, path), *target;
	struct buf text = { 0 };

	path_up(dir);
	if (file_set_read(&s->sets, link, &text)) {
		target = path_resolve(dir, buf_str(&text));
		EACH (pattern, *patterns)
			add_lead(s, target, pattern, out);
		free(target);
	}
	buf_release(&text);
	free(dir);
}

static void follow_imports(struct holder_search *s,
			   const struct file_set_entry *file, const char *path,
			   struct entry_result *out)
{
	char *whole = path_join(s->top, path);
	struct buf text = { 0 }, scratch = { 0 };
	struct strings imports = { 0 };

	if (file_set_read(&s->sets, file, &text) && text.n <= INSTRUCTIONS_MAX)
		imports_find(plain_decode(buf_span(&text), &scratch), whole,
			     IMPORTS_MAX, &imports);
	EACH (import, imports)
		add_lead(
			s, *import,
			&(struct file_pattern){ (char *)"", KIND_INSTRUCTIONS },
			out);
	strings_release(&imports);
	buf_release(&text);
	buf_release(&scratch);
	free(whole);
}

/* The kind of the item that a file with these patterns is, or KINDS. */
static enum item_kind kind_of(const struct file_patterns *patterns)
{
	enum item_kind kind = KINDS;

	EACH (pattern, *patterns)
		if (!*pattern->path && kind != KIND_SKILL &&
		    (kind == KINDS || pattern->kind != KIND_INSTRUCTIONS))
			kind = pattern->kind;
	return kind;
}

static void search_file(struct holder_search *s,
			const struct file_set_entry *file,
			struct file_set_folder *folder, const char *path,
			enum item_kind kind, struct entry_result *out)
{
	size_t slash = span_find_last(span_of(path), "/");
	char *above =
		span_dup(span_take(span_of(path), path[slash] ? slash : 0));
	struct candidate_item item = { .kind = kind, .path = path };
	bool in_skill = kind == KIND_SKILL && str_eq(file->name, SKILL_FILE);

	if (in_skill)
		item.path = above;
	/* A SKILL.md may be a link to a file of any name. */
	else if (kind == KIND_SKILL)
		item.kind = KIND_COMMAND;
	search_item(s, item, file, in_skill ? folder : NULL, out);
	if ((kind == KIND_INSTRUCTIONS || kind == KIND_RULE) &&
	    ignore_prose(s->judge->ignore, file->name))
		follow_imports(s, file, path, out);
	free(above);
}

static void search_entry(struct holder_search *s, struct file_set_entry *e,
			 struct file_set_folder *parent, const char *path,
			 const struct file_patterns *patterns, int depth,
			 struct entry_result *out);

static void search_folder(struct holder_search *s,
			  struct file_set_folder *folder, const char *above,
			  const struct file_patterns *patterns, int depth,
			  struct entry_result *out)
{
	EACH (e, *folder) {
		struct file_patterns below = { 0 };

		EACH (pattern, *patterns)
			pattern_descend(pattern, span_of(e->name), &below);
		if (below.n && !ignore_folder(s->judge->ignore, e->name)) {
			char *path = item_path_join(above, e->name);

			search_entry(s, e, folder, path, &below, depth + 1,
				     out);
			free(path);
		}
		file_patterns_release(&below);
	}
}

static void examine(struct holder_search *s, struct file_set_entry *e,
		    struct file_set_folder *parent, const char *path,
		    const struct file_patterns *patterns, int depth,
		    struct entry_result *out)
{
	if (S_ISDIR(e->mode))
		search_folder(s, file_set_list(&s->sets, e), path, patterns,
			      depth, out);
	else if (S_ISLNK(e->mode))
		follow_link(s, e, path, patterns, out);
	else
		search_file(s, e, parent, path, kind_of(patterns), out);
}

/* One object at one path, under the same patterns, is examined only once. */
static void search_entry(struct holder_search *s, struct file_set_entry *e,
			 struct file_set_folder *parent, const char *path,
			 const struct file_patterns *patterns, int depth,
			 struct entry_result *out)
{
	enum item_kind kind = S_ISREG(e->mode) ? kind_of(patterns) : KINDS;
	struct buf text = { 0 };
	struct entry_result *r;
	struct digest key;

	if ((kind == KINDS && !S_ISDIR(e->mode) && !S_ISLNK(e->mode)) ||
	    must_stop(s, depth))
		return;
	/* A skill is more than its main file. */
	if (!*e->id.s || kind == KIND_SKILL) {
		examine(s, e, parent, path, patterns, depth, out);
		return;
	}
	buf_addf(&text, "%s %o %s", e->id.s, e->mode, path);
	EACH (pattern, *patterns)
		buf_addf(&text, "%c%d%s", '\0', pattern->kind, pattern->path);
	key = digest_of(buf_span(&text));
	buf_release(&text);
	if (!(r = table_get(&s->searched, KEY(key)))) {
		r = xcalloc(1, sizeof(*r));
		examine(s, e, parent, path, patterns, depth, r);
		table_put(&s->searched, KEY(key), r);
		s->steps += 1 + r->holders.n + r->leads.n;
	}
	add_holders(&out->holders, &r->holders);
	EACH (lead, r->leads)
		file_patterns_add(&out->leads, lead->kind, lead->path);
}

void holder_search_run(struct holder_search *s, struct file_set_entry top,
		       struct holding_files *out)
{
	struct entry_result r = { .holders = *out };
	struct table followed = { 0 };

	if (s->judge->lacks_text)
		file_sets_fail(&s->sets, LOST);
	if (!s->deadline)
		s->deadline =
			MIN(clock_steady() + SEARCH_FOR, s->judge->deadline);
	search_entry(s, &top, NULL, "", &s->scope->patterns, 0, &r);
	for (int hops = 0; r.leads.n && hops < HOPS_MAX; hops++) {
		struct file_patterns leads = { 0 };

		EACH (lead, r.leads)
			if (!table_get(&s->scope->listed,
				       span_of(lead->path)) &&
			    table_add(&followed, span_of(lead->path)))
				file_patterns_add(&leads, lead->kind,
						  lead->path);
		file_patterns_release(&r.leads);
		if (leads.n)
			search_entry(s, &top, NULL, "", &leads, 0, &r);
		file_patterns_release(&leads);
	}
	file_patterns_release(&r.leads);
	table_release(&followed, NULL);
	*out = r.holders;
}

void holder_search_release(struct holder_search *s)
{
	file_sets_release(&s->sets);
	table_release(&s->searched, result_free);
}

void holder_judge_release(struct holder_judge *judge)
{
	table_release(&judge->matches, free);
	table_release(&judge->verdicts, free);
}
