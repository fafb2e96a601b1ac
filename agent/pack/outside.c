#include "agent/pack/outside.h"

#include <fcntl.h>
#include <fts.h>

#include "scanner/base/file.h"
#include "scanner/base/path.h"

#define FILE_MAX MIB
#define TOTAL_MAX (32 * MIB)
#define ENTRIES_MAX 20000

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

static void add_file(struct outside *o, const FTSENT *e, const char *name,
		     struct tree *tree)
{
	struct tree_file f = { .path = (char *)name,
			       .type = TREE_FILE,
			       .mode = e->fts_statp->st_mode & 0777 };
	struct buf *content = xcalloc(1, sizeof(*content));
	struct stat st;
	int fd = file_open(AT_FDCWD, e->fts_path, O_NOFOLLOW, &st);

	if (fd < 0 || o->size > TOTAL_MAX ||
	    file_read_fd(fd, content, FILE_MAX) < 0) {
		o->partial = true;
		free_content(content);
	} else {
		f.hash = digest_of(buf_span(content));
		o->size += content->n;
		free_content(table_get(&o->contents, digest_span(&f.hash)));
		table_put(&o->contents, digest_span(&f.hash), content);
		tree_add(tree, &f);
	}
	file_close(fd);
}

bool outside_read(struct outside *o, const struct trait_rules *rules,
		  const char *folder, struct tree *tree)
{
	char *top[] = { (char *)folder, NULL };
	FTS *walk = fts_open(top, FTS_PHYSICAL | FTS_NOCHDIR, NULL);
	size_t entries = 0;
	bool there = false;
	FTSENT *e;

	while (walk && ++entries <= ENTRIES_MAX && (e = fts_read(walk))) {
		const char *name = path_below(e->fts_path, folder);

		there |= e->fts_info == FTS_D;
		o->partial |= there &&
			      (e->fts_info == FTS_DNR || e->fts_info == FTS_NS);
		if (e->fts_info == FTS_D &&
		    (str_in(e->fts_name, ".git node_modules") ||
		     is_skill(e->fts_path)))
			fts_set(walk, e, FTS_SKIP);
		else if (e->fts_info == FTS_F && there &&
			 traits_of_file(rules, name, e->fts_statp->st_mode,
					span_of("")) != TRAIT_NONE)
			add_file(o, e, name, tree);
	}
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

/* Returns false if a part could not be read. */
static bool each_of_pack(const struct pack *p, const struct trait_rules *rules,
			 outside_file_fn *fn, void *context)
{
	struct outside o = { 0 };
	struct tree tree = { 0 };

	outside_read(&o, rules, p->folder, &tree);
	EACH (f, tree) {
		char *path = path_join(p->folder, f->path);
		struct outside_file file = {
			.pack = p,
			.path = path,
			.hook = traits_of_file(rules, f->path, f->mode,
					       span_of("")) == TRAIT_HOOK,
			.content = buf_span(
				table_get(&o.contents, digest_span(&f->hash))),
		};

		if (!traits_are_minor(rules, f->path))
			fn(context, &file);
		free(path);
	}
	tree_release(&tree);
	outside_release(&o);
	return !o.partial;
}

void outside_each(struct store *s, const char *rules_dir, outside_file_fn *fn,
		  void *context, struct strings *partial)
{
	struct strings folders = { 0 };
	struct packs installs = { 0 };
	struct trait_rules rules;
	bool loaded = trait_rules_load(&rules, rules_dir) == 0;

	packs_latest(s, &installs);
	EACH (p, installs) {
		if (p->gone || !p->record || !p->folder ||
		    strings_has(&folders, p->folder))
			continue;
		strings_add(&folders, p->folder);
		if (!loaded || !each_of_pack(p, &rules, fn, context))
			strings_add(partial, p->folder);
	}
	packs_release(&installs);
	strings_release(&folders);
	trait_rules_release(&rules);
}
