#include "agent/pack/outside.h"

#include <fcntl.h>
#include <fts.h>

#include "scanner/base/file.h"
#include "scanner/base/path.h"
#include "scanner/pack/claim.h"

#define FILE_MAX MIB
#define TOTAL_MAX (32 * MIB)
#define ENTRIES_MAX 20000
#define MENTION_MAX 300 /* bytes of a path in a text */

static bool is_skill(const char *dir)
{
	char *file = path_join(dir, SKILL_FILE);
	struct stat st;
	bool is = file_lstat(file, &st) == 0;

	free(file);
	return is;
}

static void free_content(void *content)
{
	if (content)
		buf_release(content);
	free(content);
}

static void add_file(struct outside *o, const char *path, const char *name,
		     struct tree *tree)
{
	struct tree_file f = { .path = (char *)name, .type = TREE_FILE };
	struct buf *content = xcalloc(1, sizeof(*content));
	struct stat st;
	int fd = file_open(AT_FDCWD, path, O_NOFOLLOW, &st);

	if (fd < 0 || o->size > TOTAL_MAX ||
	    file_read_fd(fd, content, FILE_MAX) < 0) {
		o->partial = true;
		free_content(content);
	} else {
		f.mode = st.st_mode & 0777;
		f.hash = digest_of(buf_span(content));
		o->size += content->n;
		free_content(table_get(&o->contents, digest_span(&f.hash)));
		table_put(&o->contents, digest_span(&f.hash), content);
		tree_add(tree, &f);
	}
	file_close(fd);
}

/* A manifest can declare hooks and servers in place. */
static bool is_wanted(const struct outside *o, const struct trait_rules *rules,
		      const char *name, unsigned mode)
{
	if (o->hooks_only)
		return traits_of_file(rules, name, mode, span_of("")) ==
		       TRAIT_HOOK;
	if (o->for_search && traits_are_minor(rules, name))
		return false;
	return traits_of_file(rules, name, mode, span_of("")) != TRAIT_NONE ||
	       (o->for_search && span_ends(span_of(name), ".json"));
}

/* Follows the paths that a plugin's hooks, skills and commands give. */
struct naming {
	struct table rest;	/* the files that nothing has named yet */
	struct table taken;	/* those of them that are in the tree anyway */
	struct strings readers; /* the paths of the files to search for names */
};

/* What is at the top or in a hidden folder is for the plugin's developers. */
static bool is_obeyed(const struct trait_rules *rules, const char *name)
{
	return !traits_are_minor(rules, name) &&
	       (traits_of_file(rules, name, 0, span_of("")) == TRAIT_HOOK ||
		(span_ends(span_of(name), ".md") && *name != '.' &&
		 strchr(name, '/')) ||
		str_eq(path_base(name), "plugin.json"));
}

static void note_file(struct naming *n, const struct trait_rules *rules,
		      const FTSENT *e, const char *name, bool taken)
{
	bool is_large_data = e->fts_statp->st_size > (off_t)FILE_MAX &&
			     !span_ends(span_of(name), ".md") &&
			     traits_of_file(rules, name, e->fts_statp->st_mode,
					    span_of("")) == TRAIT_NONE;

	if (!is_large_data)
		table_add(&n->rest, span_of(name));
	if (taken)
		table_add(&n->taken, span_of(name));
	if (is_obeyed(rules, name))
		strings_add(&n->readers, e->fts_path);
}

/* Is this how a path begins at the plugin's top: "${X}/", "$X/" or "../"? */
static bool may_be_top(struct span folder)
{
	return !folder.n || span_is(folder, "..") ||
	       !is_lower(folder.p[folder.n - 1]);
}

/*
 * Adds to `named` the files that a text gives by their paths in the plugin. A
 * bare name such as README.md more likely means a file of the user's project.
 */
static void find_names(struct naming *n, struct span text,
		       struct strings *named)
{
	while (text.n) {
		struct span word = span_word(text, "-_./@+"), before = word;

		text = span_skip(text, MAX(word.n, 1));
		while (span_ends(word, "."))
			word.n--;
		if (word.n > MENTION_MAX || !span_has(word, "/"))
			continue;
		do {
			if (table_get(&n->rest, word) &&
			    (span_has(word, "/") || may_be_top(before))) {
				table_remove(&n->rest, word);
				PUSH(*named, span_dup(word));
			}
		} while (span_cut(&word, '/', &before) && word.n);
	}
}

static void add_named(struct outside *o, struct naming *n, const char *folder,
		      struct tree *tree)
{
	struct strings named = { 0 };
	struct buf text = { 0 };
	size_t done = 0;

	for (size_t i = 0; i < n->readers.n && n->rest.n; i++) {
		char *link = file_link(AT_FDCWD, n->readers.v[i]);

		buf_resize(&text, 0);
		if (link || file_read(n->readers.v[i], &text, FILE_MAX) == 0)
			find_names(n, link ? span_of(link) : buf_span(&text),
				   &named);
		for (; done < named.n; done++) {
			char *path = path_join(folder, named.v[done]);

			if (!table_get(&n->taken, span_of(named.v[done])))
				add_file(o, path, named.v[done], tree);
			PUSH(n->readers, path);
		}
		free(link);
	}
	strings_release(&named);
	buf_release(&text);
}

bool outside_read(struct outside *o, const struct trait_rules *rules,
		  const char *folder, struct tree *tree)
{
	char *top[] = { (char *)folder, NULL };
	FTS *walk = fts_open(top, FTS_PHYSICAL | FTS_NOCHDIR, NULL);
	struct naming naming = { 0 };
	size_t entries = 0;
	bool there = false;
	FTSENT *e;

	while (walk && ++entries <= ENTRIES_MAX && (e = fts_read(walk))) {
		const char *name = path_below(e->fts_path, folder);

		there |= e->fts_info == FTS_D;
		o->partial |= there &&
			      (e->fts_info == FTS_DNR || e->fts_info == FTS_NS);
		if (e->fts_info == FTS_D &&
		    str_in(e->fts_name, ".git node_modules")) {
			fts_set(walk, e, FTS_SKIP);
		} else if (e->fts_info == FTS_D && is_skill(e->fts_path)) {
			fts_set(walk, e, FTS_SKIP);
			PUSH(naming.readers,
			     path_join(e->fts_path, SKILL_FILE));
		} else if (e->fts_info == FTS_SL && there &&
			   is_obeyed(rules, name)) {
			strings_add(&naming.readers, e->fts_path);
		} else if (e->fts_info == FTS_F && there) {
			bool wanted = is_wanted(o, rules, name,
						e->fts_statp->st_mode);

			if (wanted)
				add_file(o, e->fts_path, name, tree);
			if (o->for_search)
				note_file(&naming, rules, e, name, wanted);
		}
	}
	add_named(o, &naming, folder, tree);
	table_release(&naming.rest, NULL);
	table_release(&naming.taken, NULL);
	strings_release(&naming.readers);
	o->partial |= entries > ENTRIES_MAX;
	if (walk)
		fts_close(walk);
	tree_sort(tree);
	return there;
}

void outside_release(struct outside *o)
{
	table_release(&o->contents, free_content);
}

int outside_load(void *context, const struct digest *hash, struct buf *out)
{
	const struct outside *o = context;
	const struct buf *content = table_get(&o->contents, digest_span(hash));

	if (!content)
		return blob_get(o->store, hash, out);
	buf_resize(out, 0);
	buf_add(out, buf_span(content));
	return 0;
}

struct plugin_walk {
	const char *rules_dir;
	struct trait_rules rules; /* loaded for the first plugin */
	bool has_rules;
	struct table done; /* folders */
	outside_file_fn *fn;
	void *context;
	struct strings *partial;
};

/* `file` has what is the same for all files of the plugin. */
static void walk_plugin(struct plugin_walk *w, struct outside_file file)
{
	struct outside o = { .for_search = true };
	struct tree tree = { 0 };

	if (!file.folder || !table_add(&w->done, span_of(file.folder)))
		return;
	if (w->done.n == 1)
		w->has_rules = trait_rules_load(&w->rules, w->rules_dir) == 0;
	if (w->has_rules)
		outside_read(&o, &w->rules, file.folder, &tree);
	EACH (f, tree) {
		char *path = path_join(file.folder, f->path);

		file.path = path;
		file.hook = traits_of_file(&w->rules, f->path, f->mode,
					   span_of("")) == TRAIT_HOOK;
		file.content =
			buf_span(table_get(&o.contents, digest_span(&f->hash)));
		w->fn(w->context, &file);
		free(path);
	}
	if (o.partial || !w->has_rules)
		strings_add(w->partial, file.folder);
	tree_release(&tree);
	outside_release(&o);
}

/* A plugin with no items may be newer than the last survey for packs. */
static void walk_claimed(struct plugin_walk *w)
{
	struct record_rules rules;
	struct claims claims = { 0 };

	if (record_rules_load(&rules, w->rules_dir) == 0)
		EACH (rule, rules)
			if (rule->place == RECORD_FIXED)
				claims_read(&claims, rule, NULL);
	EACH (c, claims)
		walk_plugin(w, (struct outside_file){
				       .plugin = span_of(c->name).p,
				       .installer = c->rule->installer,
				       .folder = c->folder });
	claims_release(&claims);
	record_rules_release(&rules);
}

void outside_each(struct store *s, const char *rules_dir, outside_file_fn *fn,
		  void *context, struct strings *partial)
{
	struct plugin_walk w = { .rules_dir = rules_dir,
				 .fn = fn,
				 .context = context,
				 .partial = partial };
	struct packs installs = { 0 };

	packs_latest(s, &installs);
	EACH (p, installs)
		if (!p->gone && p->record)
			walk_plugin(&w, (struct outside_file){
						.plugin = p->name,
						.installer = p->installer,
						.folder = p->folder,
						.pack = p });
	walk_claimed(&w);
	packs_release(&installs);
	table_release(&w.done, NULL);
	trait_rules_release(&w.rules);
}
