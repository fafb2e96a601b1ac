#include "scanner/pack/claim.h"

#include <errno.h>

#include "scanner/base/clock.h"
#include "scanner/base/document.h"
#include "scanner/base/file.h"
#include "scanner/base/file_deps.h"
#include "scanner/base/path.h"
#include "scanner/pack/source.h"
#include "scanner/tree/frontmatter.h"

#define MARKDOWN_MAX (4 * MIB)

/* An entry that is being read. */
struct entry_reader {
	struct claims *claims;
	const struct record_rule *rule;
	const char *record, *dir;
	struct template_scope scope;
};

static void put_json(void *o)
{
	json_object_put(o);
}

static void claim_release(struct claim *c)
{
	char *texts[] = { c->record,   c->name,		 c->market,   c->scope,
			  c->source,   c->market_source, c->revision, c->commit,
			  c->ref,      c->hash,		 c->stamp,    c->folder,
			  c->versions, c->upstream };

	for (size_t i = 0; i < LEN(texts); i++)
		free(texts[i]);
	strings_release(&c->also);
	strings_release(&c->only);
	strings_release(&c->skill);
}

bool claim_is_in_skill(const struct claim *c)
{
	return c->rule->place == RECORD_IN_SKILL;
}

bool claim_is_for_folder(const struct claim *c)
{
	return c->rule->keys[RECORD_FOLDER].n;
}

bool claim_leaves_out(const struct claim *c, const char *path)
{
	EACH (part, c->only)
		if (path_below(path, *part))
			return false;
	return c->only.n;
}

void claims_release(struct claims *c)
{
	EACH (claim, *c)
		claim_release(claim);
	free(c->v);
	EACH (fault, c->faults) {
		free(fault->path);
		free(fault->cause);
	}
	free(c->faults.v);
	table_release(&c->documents, put_json);
	*c = (struct claims){ 0 };
}

bool claims_lack(const struct claims *c, const char *record)
{
	EACH (fault, c->faults)
		if (str_eq(fault->path, record))
			return true;
	return false;
}

/* Takes over `cause`. */
static void add_fault(struct claims *c, const char *path, char *cause)
{
	if (claims_lack(c, path))
		free(cause);
	else
		PUSH(c->faults, (struct record_fault){ xstrdup(path), cause });
}

/* Most skills' front matter is no record, so its faults are not listed. */
static json_object *read_front_matter(const char *path)
{
	json_object *fields = NULL;
	struct buf bytes = { 0 };
	struct frontmatter f;

	if (file_read(path, &bytes, MARKDOWN_MAX) == 0) {
		frontmatter_parse(&f, buf_span(&bytes));
		fields = json_object_get(f.fields);
		frontmatter_release(&f);
	}
	buf_release(&bytes);
	return fields;
}

/* Borrowed. NULL if the file is missing, or if a fault was added. */
static json_object *read_document(struct claims *c, const char *path)
{
	struct document d = { .root = table_get(&c->documents, span_of(path)) };
	struct span name = span_of(path);
	struct stat st;

	if (d.root || claims_lack(c, path))
		return d.root;
	if (file_stat(path, &st) < 0) {
		if (errno == ENOENT || errno == ENOTDIR)
			return NULL;
		d.problem = strerror(errno);
	} else if (!S_ISREG(st.st_mode)) {
		d.problem = "it is not a regular file";
	} else if (span_ends(name, ".md")) {
		d.root = read_front_matter(path);
	} else if (!st.st_size && span_ends(name, ".json")) {
		file_deps_note(path, DEPENDS_ON_CONTENT);
		d.problem = "it is empty";
	} else {
		d = document_read(path);
	}
	if (d.root)
		table_put(&c->documents, name, d.root);
	else if (d.problem && d.line)
		add_fault(c, path, xformat("line %zu: %s", d.line, d.problem));
	else if (d.problem)
		add_fault(c, path, xstrdup(d.problem));
	return d.root;
}

/* Adds the paths that a template stands for. A literal one need not exist. */
static void add_paths(const struct pack_template *t,
		      const struct template_scope *scope, const char *dir,
		      struct strings *out)
{
	char *glob = template_glob(t, scope);
	char *literal = glob ? glob_literal(glob) : NULL;
	char *path = literal ? path_absolute(dir, literal) : NULL;

	if (path)
		PUSH(*out, path);
	else if (!literal && glob && *glob == '/')
		path_glob_any(glob, out);
	free(literal);
	free(glob);
}

static int by_version(const void *a, const void *b)
{
	return strverscmp(*(char *const *)a, *(char *const *)b);
}

/*
 * The first of these paths that exists, with its status; or NULL. Of a glob's
 * matches, the highest version is taken.
 */
static char *first_existing(const struct entry_reader *r,
			    const struct pack_templates *list, bool folder,
			    struct stat *st)
{
	char *found = NULL;

	for (size_t i = 0; i < list->n && !found; i++) {
		struct strings paths = { 0 };

		add_paths(&list->v[i], &r->scope, r->dir, &paths);
		SORT(paths, by_version);
		for (size_t j = paths.n; j-- && !found;)
			if (file_stat(paths.v[j], st) == 0 &&
			    (!folder || S_ISDIR(st->st_mode)))
				found = xstrdup(paths.v[j]);
		strings_release(&paths);
	}
	return found;
}

/* Entries are the fields of a map, or the items of a list that have a name. */
static json_object *entry_named(json_object *entries, const char *name)
{
	JSON_FIELDS (it, entries)
		if (str_eq(it.key, name))
			return it.val;
	JSON_EACH (it, entries)
		if (name && json_is(it.v, "name", name))
			return it.v;
	return NULL;
}

static void join(struct entry_reader *r, const struct record_join *j)
{
	struct stat st;
	char *path = first_existing(r, &j->file, false, &st);
	char *name = templates_first(&j->entry, &r->scope);
	json_object *o = path ? read_document(r->claims, path) : NULL;

	o = json_get(o, j->entries ? j->entries : "");
	if (j->entry.n)
		o = entry_named(o, name);
	json_set(r->scope.names, j->name, json_object_get(o));
	free(path);
	free(name);
}

static char *text_for(const struct entry_reader *r, enum record_key key)
{
	return templates_first(&r->rule->keys[key], &r->scope);
}

/* NULL if the template does not fit, or gives neither a URL nor a path. */
static char *source_from(const struct entry_reader *r,
			 const struct pack_template *t)
{
	char *text = template_text(t, &r->scope), *path = NULL;
	char *source = text ? pack_source_url(text) : NULL;

	if (source && *source == '/') {
		path = source;
		source = NULL;
	} else if (!source && text && is_one_of(*text, "/.~")) {
		path = path_absolute(r->dir, text);
	}
	if (path)
		source = path_real(path);
	free(path);
	free(text);
	return source;
}

static char *source_for(const struct entry_reader *r, enum record_key key)
{
	const struct pack_templates *list = &r->rule->keys[key];
	char *source = NULL;

	for (size_t i = 0; i < list->n && !source; i++)
		source = source_from(r, &list->v[i]);
	return source;
}

static char *folder_for(const struct entry_reader *r, enum record_key key)
{
	struct stat st;
	char *path = first_existing(r, &r->rule->keys[key], true, &st);
	char *real = path ? path_real(path) : NULL;

	free(path);
	return real;
}

/* Lower case, with one '-' for each run of other than letters and digits. */
static void add_slug(struct buf *out, const char *key)
{
	for (; *key; key++)
		if (is_alnum(*key) || *key == '_' || (*key == '.' && out->n))
			buf_addc(out,
				 (char)(is_upper(*key) ? *key | 32 : *key));
		else if (out->n && out->p[out->n - 1] != '-')
			buf_addc(out, '-');
	while (out->n && is_one_of(out->p[out->n - 1], ".-"))
		buf_resize(out, out->n - 1);
}

/* A path must keep its bytes, so this does not repair UTF-8. */
static void set_name(struct entry_reader *r, const char *name, struct span text)
{
	json_set(r->scope.names, name,
		 json_object_new_string_len(text.p, (int)text.n));
}

static void name_key(struct entry_reader *r, const char *key)
{
	struct span text = span_of(key);
	size_t at = span_find_last(text, "@");
	struct buf slug = { 0 };

	add_slug(&slug, key);
	set_name(r, "DIR", span_of(r->dir));
	set_name(r, "KEY", text);
	set_name(r, "SLUG", buf_span(&slug));
	if (at && at < text.n) {
		set_name(r, "PLUGIN", span_take(text, at));
		set_name(r, "MARKET", span_skip(text, at + 1));
	}
	buf_release(&slug);
}

static void add_part(struct claim *c, json_object *value)
{
	const char *text = json_str(value, "");

	if (text)
		PUSH(c->only, path_resolve(c->folder, text));
}

/* Packs that are read in place may share a folder. A cached copy is whole. */
static void find_parts(const struct entry_reader *r, struct claim *c)
{
	char *name = text_for(r, RECORD_ONLY);
	json_object *list = name ? template_field(&r->scope, name) : NULL;

	if (!c->versions || !path_below(c->folder, c->versions)) {
		add_part(c, list);
		JSON_EACH (item, list)
			add_part(c, item.v);
	}
	free(name);
}

static void find_files(struct entry_reader *r, struct claim *c)
{
	struct stat st;
	char *path;

	c->folder = folder_for(r, RECORD_FOLDER);
	c->versions = folder_for(r, RECORD_VERSIONS);
	c->upstream = folder_for(r, RECORD_UPSTREAM);
	if (c->folder) {
		set_name(r, "FOLDER", span_of(c->folder));
		set_name(r, "VERSION", span_of(path_base(c->folder)));
		find_parts(r, c);
	}
	path = first_existing(r, &r->rule->keys[RECORD_WRITTEN], false, &st);
	if (path)
		json_set_int(r->scope.names, "WRITTEN", clock_ms(st.st_mtim));
	if (path || file_stat(r->record, &st) == 0)
		c->written = clock_ms(st.st_ctim);
	free(path);
	EACH (t, r->rule->keys[RECORD_SKILL]) {
		path = template_glob(t, &r->scope);
		if (path && *path == '/')
			strings_add_once(&c->skill, path);
		free(path);
	}
	if (r->rule->place == RECORD_IN_SKILL && !c->folder)
		c->folder = xstrdup(r->dir);
}

static bool is_passed_over(const struct entry_reader *r)
{
	char *name = text_for(r, RECORD_UNLESS);
	bool is = name && template_field(&r->scope, name);

	free(name);
	return is;
}

static void add_entry(struct entry_reader *r, const char *key,
		      json_object *entry)
{
	struct claim c = { .rule = r->rule, .record = xstrdup(r->record) };

	r->scope = (struct template_scope){ json_object_new_object(), entry };
	name_key(r, key);
	EACH (j, r->rule->joins)
		join(r, j);
	find_files(r, &c);
	c.name = text_for(r, RECORD_NAME);
	c.market = text_for(r, RECORD_MARKET);
	c.scope = text_for(r, RECORD_SCOPE);
	c.source = source_for(r, RECORD_SOURCE);
	c.market_source = source_for(r, RECORD_MARKET_SOURCE);
	if (!c.source)
		str_set(&c.source, c.market_source);
	EACH (t, r->rule->keys[RECORD_ALSO]) {
		char *source = source_from(r, t);

		if (source)
			PUSH(c.also, source);
	}
	c.revision = text_for(r, RECORD_REVISION);
	c.commit = text_for(r, RECORD_COMMIT);
	c.ref = text_for(r, RECORD_REF);
	c.hash = text_for(r, RECORD_HASH);
	c.stamp = text_for(r, RECORD_STAMP);
	if ((c.name || c.source) && (c.folder || c.versions || c.skill.n) &&
	    !is_passed_over(r))
		PUSH(*r->claims, c);
	else
		claim_release(&c);
	json_object_put(r->scope.names);
}

/* Returns false once `room` has run out. */
static bool add_entries(struct entry_reader *r, const char *key,
			json_object *value, size_t *room)
{
	JSON_EACH (it, value)
		if (!add_entries(r, *key ? key : json_text(it.v, "name").p,
				 it.v, room))
			return false;
	if (!json_object_is_type(value, json_type_object) &&
	    !(*key && json_object_is_type(value, json_type_boolean)))
		return true;
	if (!*room)
		return false;
	--*room;
	add_entry(r, key, value);
	return true;
}

void claims_add(struct claims *c, const struct record_rule *rule,
		const char *record, const char *dir, json_object *root)
{
	json_object *entries =
		rule->entries ? json_get(root, rule->entries) : root;
	struct entry_reader r = { c, rule, record, dir, { 0 } };
	bool keyed =
		rule->entries && json_object_is_type(entries, json_type_object);
	size_t room = CLAIMS_MAX;
	bool whole = keyed || add_entries(&r, "", entries, &room);

	JSON_FIELDS (it, keyed ? entries : NULL)
		whole &= add_entries(&r, it.key, it.val, &room);
	if (!whole)
		add_fault(c, record,
			  xformat("it has more than %d entries", CLAIMS_MAX));
	else if (rule->entries && entries && !keyed &&
		 !json_object_is_type(entries, json_type_array))
		add_fault(c, record,
			  xformat("'%s' is neither a map nor a list",
				  rule->entries));
}

void claims_read(struct claims *c, const struct record_rule *rule,
		 const char *dir)
{
	struct strings paths = { 0 };

	EACH (t, rule->files)
		add_paths(t, &(struct template_scope){ 0 }, dir, &paths);
	EACH (path, paths) {
		json_object *root = read_document(c, *path);
		char *parent = xstrdup(*path);

		path_up(parent);
		if (root)
			claims_add(c, rule, *path, dir ? dir : parent, root);
		free(parent);
	}
	strings_release(&paths);
}
