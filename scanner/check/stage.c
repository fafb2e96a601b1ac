#include "scanner/check/stage.h"

#include "scanner/base/file.h"
#include "scanner/base/path.h"
#include "scanner/check/scratch.h"

/* Only these files of a skill have routes, or decide whether it loads. */
static bool is_read(const char *path)
{
	const char *name = path_base(path), *dot = strrchr(name, '.');

	return dot &&
	       (dot == name || span_in_any_case(span_of(name), SKILL_FILE) ||
		str_in(dot, ".json .jsonc .toml .yaml .yml"));
}

/* A hash of the skill's main file. */
static uint64_t hash_main(struct checkout *c, const struct repo_item *skill)
{
	struct buf bytes = { 0 };
	uint64_t hash;

	for (size_t i = 0; i < skill->names.n; i++)
		if (str_eq(skill->names.v[i], SKILL_FILE))
			checkout_read(c, skill->files.v[i], &bytes);
	hash = hash_bytes(buf_span(&bytes));
	buf_release(&bytes);
	return hash;
}

/*
 * Two skills of one name are a fault only if they differ. So the rest of a
 * skill matters only if another has the same SKILL.md.
 */
void stage_init(struct stage *s, struct side *side)
{
	const struct repo_items *items = &side->items;
	uint64_t *hashes = xcalloc(items->list.n + 1, sizeof(*hashes));
	struct table members = { 0 }, needed = { 0 };
	struct map copies = { 0 };

	*s = (struct stage){ .checkout = &side->files };
	for (size_t i = 0; i < items->list.n; i++)
		if (repo_item_is_folder(items, items->list.v[i])) {
			hashes[i] = hash_main(s->checkout, items->list.v[i]);
			++*map_at(&copies, hashes[i]);
		}
	for (size_t i = 0; i < items->list.n; i++) {
		const struct repo_item *item = items->list.v[i];
		bool whole = hashes[i] ? map_get(&copies, hashes[i]) > 1
				       : item->form != FORM_SCRIPT;

		for (size_t k = 0; k < item->files.n; k++)
			table_add(whole || is_read(item->names.v[k]) ? &needed
								     : &members,
				  span_of(item->files.v[k]->path));
	}
	EACH (f, side->files.files)
		if ((*f)->used && (table_get(&needed, span_of((*f)->path)) ||
				   !table_get(&members, span_of((*f)->path))))
			PUSH(s->chosen, *f);
	map_release(&copies);
	table_release(&members, NULL);
	table_release(&needed, NULL);
	free(hashes);
}

bool stage_has_any(const struct stage *s, const struct table *paths)
{
	EACH (f, s->chosen)
		if (table_get(paths, span_of((*f)->path)))
			return true;
	return false;
}

/* The copy leads straight to the real file. */
static int copy_link(struct checkout *c, struct checkout_file *link,
		     const char *dir, const char *path)
{
	const struct checkout_file *f = checkout_follow(c, link);
	struct buf target = { 0 };
	int rc;

	if (!f)
		return 0;
	if (f->type == CHECKOUT_FOLDER) {
		char *folder = path_join(dir, f->path);

		file_mkdirs(folder, 0700);
		free(folder);
	}
	for (const char *p = link->path; (p = strchr(p, '/')); p++)
		buf_adds(&target, "../");
	buf_adds(&target, f->parent ? f->path : ".");
	rc = scratch_link(path, buf_str(&target));
	buf_release(&target);
	return rc;
}

int stage_copy(struct stage *s, const char *name)
{
	struct buf bytes = { 0 };
	char *path;
	int rc;

	if (!(s->dir = scratch_path(name)))
		return -1;
	path = path_join(s->dir, ".git/HEAD");
	rc = scratch_write(path, span_of("ref: refs/heads/main\n"));
	free(path);
	for (size_t i = 0; rc == 0 && i < s->chosen.n; i++) {
		struct checkout_file *f = s->chosen.v[i];

		path = path_join(s->dir, f->path);
		if (f->type == CHECKOUT_LINK) {
			rc = copy_link(s->checkout, f, s->dir, path);
		} else {
			checkout_read(s->checkout, f, &bytes);
			rc = scratch_write(path, buf_span(&bytes));
		}
		free(path);
	}
	EACH (f, s->checkout->files)
		if ((*f)->type != CHECKOUT_FOLDER)
			strings_add(&s->files, (*f)->path);
	buf_release(&bytes);
	return rc;
}

void stage_release(struct stage *s)
{
	free(s->chosen.v);
	free(s->dir);
	strings_release(&s->files);
}
