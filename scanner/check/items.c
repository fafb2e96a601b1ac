#include "scanner/check/items.h"

#include <fnmatch.h>
#include <limits.h>
#include <strings.h>

#include "scanner/base/document.h"
#include "scanner/base/path.h"
#include "scanner/text/plain.h"
#include "scanner/tree/imports.h"
#include "scanner/tree/named_files.h"

#define ANY_FOLDERS "**"
#define SCRIPT_EXTENSIONS \
	".sh .bash .zsh .ps1 .cmd .bat .py .js .mjs .cjs .ts .mts .rb .pl"

/* The most paths that are looked up for one file's imports. */
#define IMPORTS_MAX 100000

/* A hook or a script, whose text may name more files to run. */
struct run_item {
	struct repo_item *item;
	struct checkout_file *top; /* of its project or plugin */
};

struct item_finder {
	struct checkout *checkout;
	const struct item_places *places;
	struct repo_items *out;
	struct table seen; /* see is_first() */
	VEC(struct run_item) runners;
};

/* What to make of the files that fit a pattern. */
struct place_search {
	struct item_finder *search;
	struct item_place place;
	struct checkout_file *top; /* that the pattern starts from */
	struct table seen;	   /* folders below a "**", as links may loop */
};

/* A plugin, or a market's entry for one. */
struct repo_plugin {
	const struct profile *profile;
	const struct plugin_parts *parts;
	struct checkout_file *top;
	json_object *manifest;
};

static void expand_from(struct item_finder *s, struct item_place place,
			struct checkout_file *top, const char *pattern);

/* Each step is taken once for a file. `how` tells its variants apart. */
static bool is_first(struct item_finder *s, const struct checkout_file *f,
		     const char *step, const char *how)
{
	char *key = xformat("%p %s %s", (const void *)f, step, how);
	bool first = table_add(&s->seen, span_of(key));

	free(key);
	return first;
}

static bool is_a(const struct checkout_file *f, enum checkout_type type)
{
	return f && f->type == type;
}

static struct repo_item *add_item(struct item_finder *s, enum item_kind kind,
				  enum item_form form,
				  const struct checkout_file *folder)
{
	struct repo_item *item = xcalloc(1, sizeof(*item));

	*item = (struct repo_item){ .kind = kind,
				    .form = form,
				    .folder = xstrdup(folder->path) };
	PUSH(s->out->list, item);
	return item;
}

static void add_member(struct repo_item *item, const char *name,
		       struct checkout_file *f)
{
	strings_add(&item->names, name);
	PUSH(item->files, f);
	f->used = true;
}

static bool is_skill(struct item_finder *s, const struct checkout_file *folder)
{
	return is_a(checkout_follow(s->checkout,
				    checkout_child(s->checkout, folder,
						   span_of(SKILL_FILE))),
		    CHECKOUT_FILE);
}

/*
 * A skill within a skill is an item of its own. Each link is followed once, so
 * what lies behind it is named after the link alone, not the way there.
 */
static void add_members(struct item_finder *s, struct repo_item *item,
			const struct checkout_file *folder, const char *prefix)
{
	EACH (it, folder->children) {
		struct checkout_file *f = checkout_follow(s->checkout, *it);
		const char *own = path_below((*it)->path, item->folder);
		char *name = path_join(prefix, (*it)->name);

		if (is_a(f, CHECKOUT_FILE))
			add_member(item, name, f);
		else if (f == *it && !is_skill(s, f))
			add_members(s, item, f, name);
		else if (f && !is_skill(s, f) &&
			 is_first(s, *it, "link", item->folder))
			add_members(s, item, f,
				    !*item->folder ? (*it)->path
				    : own	   ? own
						   : (*it)->name);
		free(name);
	}
}

static void add_skill(struct item_finder *s, struct checkout_file *folder)
{
	struct repo_item *item;

	if (table_get(&s->out->skills, span_of(folder->path)))
		return;
	item = add_item(s, KIND_SKILL, FORM_TEXT, folder);
	table_put(&s->out->skills, span_of(folder->path), item);
	add_members(s, item, folder, "");
}

static void add_imports(struct item_finder *s, struct checkout_file *f,
			const struct checkout_file *as, struct strings *paths)
{
	char *path = path_join(s->checkout->top, as->path);
	struct buf bytes = { 0 }, scratch = { 0 };
	size_t before = paths->n;

	if (checkout_read(s->checkout, f, &bytes))
		imports_find(plain_decode(buf_span(&bytes), &scratch), path,
			     IMPORTS_MAX, paths);
	if (paths->n - before == IMPORTS_MAX)
		str_set(&f->problem, "it has too many imports");
	buf_release(&bytes);
	buf_release(&scratch);
	free(path);
}

/* `as` is the file or the link by which a harness comes to it. */
static void add_text(struct item_finder *s, enum item_kind kind,
		     struct checkout_file *as)
{
	struct checkout_file *f = checkout_follow(s->checkout, as);
	struct strings paths = { 0 };

	for (size_t next = 0;; next++) {
		if (is_a(f, CHECKOUT_FILE) && is_first(s, as, "text", "")) {
			if (is_first(s, f, "item", ""))
				add_member(
					add_item(s, kind, FORM_TEXT, f->parent),
					as->name, f);
			add_imports(s, f, as, &paths);
			if (as->parent != f->parent)
				add_imports(s, f, f, &paths);
		}
		if (next == paths.n)
			break;
		as = f = checkout_resolve(s->checkout, s->checkout->root,
					  paths.v[next]);
		kind = KIND_INSTRUCTIONS;
	}
	strings_release(&paths);
}

/* The parser of JSON takes only an object, so a list is put into one. */
static struct document parse(const char *name, struct span bytes)
{
	struct buf wrapped = { 0 };
	struct document d;

	if (!span_ends(span_of(name), ".json") ||
	    !span_starts(span_trim(bytes), "["))
		return document_parse(name, bytes);
	buf_adds(&wrapped, "{\"list\": ");
	buf_add(&wrapped, bytes);
	buf_adds(&wrapped, "\n}");
	d = document_json(buf_span(&wrapped));
	buf_release(&wrapped);
	return d;
}

/* Returns NULL, or a value for the caller to free. */
static json_object *read_document(struct item_finder *s,
				  struct checkout_file *f, const char *name,
				  bool required, struct buf *bytes)
{
	struct document d;

	if (!checkout_read(s->checkout, f, bytes)) {
		if (!required)
			str_set(&f->problem, NULL);
		return NULL;
	}
	d = parse(name, buf_span(bytes));
	if (!d.root && required)
		f->problem = xformat("it cannot be parsed: %s", d.problem);
	return d.root;
}

static void add_commands(struct item_finder *s, struct checkout_file *f,
			 struct checkout_file *top, json_object *root,
			 struct span source, enum settings_syntax syntax)
{
	struct set_commands commands = { 0 };
	struct repo_item *item;

	f->used = true;
	if (is_first(s, f, syntax ? "settings" : "commands", top->path))
		set_commands_find(&commands, root, source, syntax);
	if (commands.limited && !f->problem)
		f->problem =
			xformat("it has over %d settings", SET_COMMANDS_MAX);
	if (!commands.n)
		return;
	item = add_item(s, KIND_COMMAND, FORM_SETTINGS, f->parent);
	add_member(item, f->name, f);
	item->commands = commands;
	PUSH(s->runners, (struct run_item){ item, top });
}

static void add_script(struct item_finder *s, struct checkout_file *f,
		       struct checkout_file *top)
{
	struct repo_item *item;

	if (!is_first(s, f, "script", ""))
		return;
	item = add_item(s, KIND_COMMAND, FORM_SCRIPT, f->parent);
	add_member(item, f->name, f);
	PUSH(s->runners, (struct run_item){ item, top });
}

/* Adds the text of a value, of its items, or of their `source`. */
static void list_paths(json_object *value, struct strings *out)
{
	if (json_str(value, ""))
		strings_add(out, json_str(value, ""));
	JSON_EACH (it, value)
		list_paths(it.v, out);
	JSON_FIELDS (field, value)
		list_paths(json_get(field.val, "source"), out);
}

/* Takes each path under `key` as a file, or as a folder of `files`. */
static void expand_declared(struct item_finder *s, struct item_place place,
			    struct checkout_file *top, json_object *root,
			    const char *key, const char *files)
{
	struct strings paths = { 0 };

	if (key)
		list_paths(json_get(root, key), &paths);
	EACH (path, paths) {
		char *pattern = path_join(*path, files ? files : "");

		if (**path && strlen(*path) < PATH_MAX) {
			expand_from(s, place, top, *path);
			expand_from(s, place, top, pattern);
		}
		free(pattern);
	}
	strings_release(&paths);
}

static void add_named_places(const struct place_search *e,
			     const struct checkout_file *f, json_object *root)
{
	const struct loading *l = &e->place.profile->loading;
	struct item_finder *s = e->search;
	struct item_place place = { PLACE_ITEM, .profile = e->place.profile,
				    .kind = KIND_INSTRUCTIONS };
	struct checkout_file *tops[] = { e->top, f->parent };
	struct strings names = { 0 };

	/* An instruction file of another name is read at any depth too. */
	if (l->files.instructions.named_by)
		list_paths(json_get(root, l->files.instructions.named_by),
			   &names);
	EACH (name, names) {
		char *pattern = path_join(ANY_FOLDERS, *name);

		expand_from(s, place, e->top, pattern);
		free(pattern);
	}
	strings_release(&names);
	for (size_t i = 0; i < LEN(tops); i++) {
		place.type = PLACE_ITEM;
		EACH (rule, l->files.others) {
			place.kind = rule->kind;
			expand_declared(s, place, tops[i], root, rule->setting,
					rule->path);
		}
		place.type = PLACE_ROOT;
		EACH (it, l->roots) {
			place.layout = &it->layout;
			expand_declared(s, place, tops[i], root,
					it->where.setting, it->where.path);
		}
	}
}

static void add_plugin(struct item_finder *s, const struct repo_plugin *p)
{
	static const struct layout loose = { .flat = FLAT_LISTED }, folders;
	const struct run_rules *runs = &p->profile->runs;
	struct item_place place = { .profile = p->profile };

	EACH (part, *p->parts) {
		char *usual = path_join(part->path ? part->path : "",
					part->files ? part->files : "");

		place.type = part->kind == KIND_SKILL ? PLACE_ROOT : PLACE_ITEM;
		place.kind = part->kind;
		place.layout = part->loose ? &loose : &folders;
		if (part->path)
			expand_from(s, place, p->top, usual);
		expand_declared(s, place, p->top, p->manifest, part->key,
				part->files);
		free(usual);
	}
	place.type = PLACE_RUN;
	EACH (key, runs->declared)
		expand_declared(s, place, p->top, p->manifest, *key, "*");
	EACH (pattern, runs->plugin) {
		place.pattern = *pattern;
		expand_from(s, place, p->top, *pattern);
	}
}

static void add_market(const struct place_search *e, struct checkout_file *f,
		       json_object *root, struct span source)
{
	struct checkout *c = e->search->checkout;
	const char *below = json_str(root, "metadata.pluginRoot");
	struct checkout_file *tops[] = {
		e->top, below ? checkout_resolve(c, e->top, below) : NULL
	};
	struct repo_plugin p = { .profile = e->place.profile };

	p.parts = &p.profile->loading.plugins.parts;
	JSON_EACH (it, json_get(root, "plugins")) {
		const char *path = json_str(it.v, "source");

		p.manifest = it.v;
		for (size_t i = 0; path && i < LEN(tops) && tops[i]; i++) {
			p.top = checkout_resolve(c, tops[i], path);
			if (!is_a(p.top, CHECKOUT_FOLDER))
				continue;
			add_plugin(e->search, &p);
			add_commands(e->search, f, p.top, it.v, source,
				     SETTINGS_NONE);
		}
	}
}

static bool is_manifest(const struct manifest_form *form, json_object *root)
{
	const char *value = form->when ? json_str(root, form->when) : NULL;

	return !form->when ||
	       (json_get(root, form->when) &&
		(!form->is.n || (value && strings_match(&form->is, value))));
}

/* A manifest only describes, and a script's data may be anything. */
static enum settings_syntax syntax_of(const struct item_place *p,
				      const char *name)
{
	if (p->type == PLACE_MANIFEST || p->type == PLACE_MARKET ||
	    span_has(span_of(p->pattern), ANY_FOLDERS))
		return SETTINGS_NONE;
	return span_ends(span_of(name), ".toml") ? SETTINGS_TOML
						 : SETTINGS_JSON;
}

static void add_document(const struct place_search *e, struct checkout_file *f,
			 const char *name)
{
	const struct manifest_form *form =
		e->place.type == PLACE_MANIFEST ? e->place.form : NULL;
	const struct plugin_rules *rules = &e->place.profile->loading.plugins;
	/* A file such as package.json is seldom the harness's. */
	bool ours = !form || !form->when;
	struct buf bytes = { 0 };
	json_object *root = read_document(e->search, f, name, ours, &bytes);

	f->used |= ours;
	if (form && !is_manifest(form, root))
		goto out;
	/* Of a package.json, only the harness's own part is the plugin's. */
	add_commands(e->search, f, e->top,
		     form && form->when && !form->is.n
			     ? json_get(root, form->when)
			     : root,
		     buf_span(&bytes), syntax_of(&e->place, name));
	if (form)
		add_plugin(e->search,
			   &(struct repo_plugin){ e->place.profile,
						  form->parts.n ? &form->parts
								: &rules->parts,
						  e->top, root });
	else if (e->place.type == PLACE_MARKET)
		add_market(e, f, root, buf_span(&bytes));
	else if (e->place.type == PLACE_SETTINGS)
		add_named_places(e, f, root);
out:
	json_object_put(root);
	buf_release(&bytes);
}

/*
 * Skills share files that lie beside them, as in ../common/setup.md. A plain
 * folder called skills may hold anything, so only a harness's own root counts.
 */
static void add_shared(const struct place_search *e,
		       const struct checkout_file *folder)
{
	struct item_finder *s = e->search;

	if (!span_starts(span_of(e->place.pattern), ".") ||
	    e->place.layout->flat == FLAT_COMMAND || is_skill(s, folder) ||
	    !is_first(s, folder, "shared", ""))
		return;
	EACH (it, folder->children) {
		struct checkout_file *f = checkout_follow(s->checkout, *it);

		if (is_a(f, CHECKOUT_FOLDER))
			add_shared(e, f);
		else if (f && (*it)->name[0] != '.' &&
			 !span_starts(span_of((*it)->name), "README"))
			add_text(s, KIND_SKILL, *it);
	}
}

/* Any folder with a SKILL.md is found anyway. This finds the other forms. */
static void add_root(const struct place_search *e, struct checkout_file *root)
{
	struct item_finder *s = e->search;
	const struct layout *layout = e->place.layout;

	if (layout->flat == FLAT_COMMAND)
		expand_from(
			s,
			(struct item_place){ PLACE_ITEM, .kind = KIND_COMMAND },
			root, "**/*.md");
	EACH (it, root->children) {
		struct checkout_file *f = checkout_follow(s->checkout, *it);

		if (is_a(f, CHECKOUT_FILE) && layout->gitignore)
			f->used |= span_ends(span_of((*it)->name), "ignore");
		if (layout->flat && layout->flat != FLAT_COMMAND &&
		    span_ends(span_of((*it)->name), ".md") &&
		    !str_eq((*it)->name, "README.md"))
			add_text(s, KIND_SKILL, *it);
		if (!layout->any_case || !is_a(f, CHECKOUT_FOLDER))
			continue;
		EACH (child, f->children)
			if (strcasecmp((*child)->name, SKILL_FILE) == 0)
				add_skill(s, f);
	}
	add_shared(e, root);
}

static bool is_document(const char *name)
{
	const char *dot = strrchr(name, '.');

	return dot && str_in(dot, ".json .jsonc .json5 .toml .yaml .yml");
}

static void take(const struct place_search *e, struct checkout_file *as)
{
	struct checkout_file *f = checkout_follow(e->search->checkout, as);

	if (e->place.type == PLACE_ROOT && is_a(f, CHECKOUT_FOLDER))
		add_root(e, f);
	if (e->place.type == PLACE_ROOT || !is_a(f, CHECKOUT_FILE))
		return;
	if (e->place.type == PLACE_ITEM)
		add_text(e->search, e->place.kind, as);
	else if (e->place.type != PLACE_RUN || is_document(as->name))
		add_document(e, f, as->name);
	else if (!span_starts(span_of(as->name), "README"))
		add_script(e->search, f, e->top);
}

/* `as` has fitted the pattern up to `rest`. */
static void expand(struct place_search *e, struct checkout_file *as,
		   struct span rest)
{
	struct checkout *c = e->search->checkout;
	const struct span from = rest;
	struct checkout_file *folder;
	struct span part;
	char *glob;

	if (!span_cut(&rest, '/', &part)) {
		take(e, as);
		return;
	}
	if (!is_a(folder = checkout_follow(c, as), CHECKOUT_FOLDER) ||
	    !table_add(&e->seen, KEY(((const void *[]){ folder, from.p }))))
		return;
	if (!span_has(part, "*")) {
		as = span_is(part, "..") ? folder->parent
		     : !part.n || span_is(part, ".")
			     ? folder
			     : checkout_child(c, folder, part);
		if (as)
			expand(e, as, rest);
		return;
	}
	if (span_is(part, ANY_FOLDERS))
		expand(e, folder, rest);
	glob = span_dup(part);
	EACH (it, folder->children)
		if (span_is(part, ANY_FOLDERS))
			expand(e, *it,
			       rest.n || (*it)->type == CHECKOUT_FOLDER ? from
									: rest);
		else if (fnmatch(glob, (*it)->name, 0) == 0)
			expand(e, *it, rest);
	free(glob);
}

static void expand_from(struct item_finder *s, struct item_place place,
			struct checkout_file *top, const char *pattern)
{
	struct place_search e = { .search = s, .place = place, .top = top };

	if (*pattern != '/')
		expand(&e, top, span_of(pattern));
	table_release(&e.seen, NULL);
}

/*
 * A harness that has workspaces reads names as plain as memory/ and USER.md,
 * which deep in a repository are seldom its own.
 */
static void try_place(struct item_finder *s, const struct item_place *place,
		      struct checkout_file *folder)
{
	const char *marker = place->profile->loading.agents.marker;

	if (!marker || !folder->parent || *place->pattern == '.' ||
	    place->type == PLACE_MANIFEST ||
	    checkout_child(s->checkout, folder, span_of(marker)))
		expand_from(s, *place, folder, place->pattern);
}

/* What follows the last variable or substitution, as in "$ROOT"/run.sh. */
static struct span path_in(struct span word)
{
	size_t at = span_find_last(word, "$");

	if (at == word.n)
		return word;
	word = span_skip(word, at);
	return span_skip(word, span_find(word, "/") + 1);
}

/* A file that is only mentioned is not at fault if it cannot be read. */
static bool is_program(struct item_finder *s, struct checkout_file *f)
{
	const char *dot = strrchr(f->name, '.');
	struct buf bytes = { 0 };
	bool is;

	if (f->problem || (dot && str_in(dot, SCRIPT_EXTENSIONS)))
		return true;
	is = checkout_read(s->checkout, f, &bytes) &&
	     span_starts(buf_span(&bytes), "#!");
	str_set(&f->problem, NULL);
	buf_release(&bytes);
	return is;
}

/* What a hook prints of prose or data, the model reads. */
static bool is_for_command(const struct named_files *named, const char *path)
{
	return !(is_document(path) || span_ends(span_of(path), ".md")) ||
	       named_files_has(named, "cat");
}

/* A command uses whatever it names. A script may just mention it. */
static void add_named_file(struct item_finder *s, const struct run_item *r,
			   const struct named_files *named, struct span word)
{
	struct checkout_file *tops[] = { r->top, r->item->files.v[0]->parent,
					 s->checkout->root };
	char *path = span_dup(span_skip(word, span_starts(word, "/")));
	bool is_command = r->item->form == FORM_SETTINGS;

	for (size_t i = 0; *path && i < LEN(tops); i++) {
		struct checkout_file *f =
			checkout_resolve(s->checkout, tops[i], path);

		if (is_a(f, CHECKOUT_FILE) &&
		    (named_files_runs(named, path_base(path)) ||
		     (is_command ? is_for_command(named, path)
				 : is_program(s, f))))
			add_script(s, f, r->top);
	}
	free(path);
}

static void add_named_files(struct item_finder *s, const struct run_item *r,
			    struct span text)
{
	struct named_files named = { 0 };
	struct table seen = { 0 };
	struct span line;

	named_files_add(&named, text);
	while (span_cut(&text, '\n', &line)) {
		if (span_starts(span_trim(line), "#") ||
		    span_starts(span_trim(line), "//"))
			continue;
		/* Spaces part words, except in a second pass, within quotes. */
		for (int pass = 0; pass < 2; pass++)
			for (size_t i = 0, start = 0; i <= line.n; i++) {
				struct span word = { line.p + start,
						     i - start };

				if (i < line.n &&
				    !is_one_of(line.p[i], "\"'`;|&<>(),=") &&
				    (pass || !is_space(line.p[i])))
					continue;
				start = i + 1;
				word = path_in(word);
				if (word.n && word.n < PATH_MAX &&
				    table_add(&seen, word))
					add_named_file(s, r, &named, word);
			}
	}
	table_release(&seen, NULL);
	named_files_release(&named);
}

static void follow_runner(struct item_finder *s, struct run_item r)
{
	struct buf bytes = { 0 }, scratch = { 0 };
	struct span text;

	EACH (command, r.item->commands)
		if (!command->is_setting)
			add_named_files(s, &r, buf_span(&command->text));
	if (r.item->form == FORM_SCRIPT &&
	    checkout_read(s->checkout, r.item->files.v[0], &bytes) &&
	    plain_text(buf_span(&bytes), &scratch, &text))
		add_named_files(s, &r, text);
	buf_release(&bytes);
	buf_release(&scratch);
}

void repo_items_find(struct repo_items *out, struct checkout *c,
		     const struct item_places *places)
{
	struct item_finder s = { .checkout = c, .places = places, .out = out };

	*out = (struct repo_items){ 0 };
	EACH (it, c->files) {
		struct checkout_file *f = *it;
		const struct place_list *list =
			table_get(&places->by_name, span_of(f->name));

		if (str_eq(f->name, SKILL_FILE) && is_skill(&s, f->parent))
			add_skill(&s, f->parent);
		for (size_t i = 0; list && f->parent && i < list->n; i++)
			try_place(&s, &list->v[i], f->parent);
		if (f->type == CHECKOUT_FOLDER)
			EACH (place, places->wild)
				try_place(&s, place, f);
	}
	/* Scripts join the list while it is being read. */
	for (size_t i = 0; i < s.runners.n; i++)
		follow_runner(&s, s.runners.v[i]);
	free(s.runners.v);
	table_release(&s.seen, NULL);
}

void repo_items_release(struct repo_items *items)
{
	EACH (it, items->list) {
		free((*it)->folder);
		strings_release(&(*it)->names);
		free((*it)->files.v);
		set_commands_release(&(*it)->commands);
		free(*it);
	}
	free(items->list.v);
	table_release(&items->skills, NULL);
}

bool repo_item_is_folder(const struct repo_items *items,
			 const struct repo_item *item)
{
	return table_get(&items->skills, span_of(item->folder)) == item;
}

const char *repo_item_kind_name(const struct repo_item *item)
{
	return item->form == FORM_TEXT ? item_kind_name(item->kind) : "hook";
}
