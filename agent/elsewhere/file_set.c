#include "agent/elsewhere/file_set.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>

#include "scanner/base/file.h"
#include "scanner/base/path.h"
#include "scanner/tree/git_index.h"
#include "scanner/tree/snapshot.h"

void file_sets_fail(struct file_sets *sets, const char *problem)
{
	if (!sets->problem)
		str_set(&sets->problem, problem);
}

/* Takes over `problem`. Returns whether there was none. */
static bool went_well(struct file_sets *sets, char *problem)
{
	bool well = !problem;

	file_sets_fail(sets, problem);
	free(problem);
	return well;
}

static struct file_set_folder *new_folder(struct file_sets *sets)
{
	struct file_set_folder *folder = xcalloc(1, sizeof(*folder));

	PUSH(sets->folders, folder);
	return folder;
}

struct file_set_entry file_set_of_commit(const struct git_id *id)
{
	return (struct file_set_entry){ .mode = S_IFDIR, .id = *id };
}

struct file_set_entry file_set_of_folder(const char *path)
{
	return (struct file_set_entry){ .mode = S_IFDIR,
					.on_disk = (char *)path };
}

struct index_reader {
	struct file_sets *sets;
	struct git_index index;
	struct file_set_folder *top;
	struct table folders; /* by path */
};

/* In a sparse index, a whole folder may be one entry, with a final slash. */
static void add_staged(void *context, struct span path)
{
	struct index_reader *r = context;
	const struct git_entry *e = table_get(&r->index.tracked, path);
	struct file_set_folder *folder = r->top;
	struct span rest = path, name = { 0 };
	struct buf hex = { 0 };

	while (span_cut(&rest, '/', &name) && rest.n) {
		struct span above = span_take(path, path.n - rest.n);
		struct file_set_folder *next = table_get(&r->folders, above);

		if (!next) {
			next = new_folder(r->sets);
			table_put(&r->folders, above, next);
			PUSH(*folder,
			     (struct file_set_entry){ .name = span_dup(name),
						      .mode = S_IFDIR,
						      .folder = next });
		}
		folder = next;
	}
	buf_add_hex(&hex,
		    (struct span){ (const char *)e->hash, r->index.hash_size });
	PUSH(*folder,
	     (struct file_set_entry){ .name = span_dup(name),
				      .mode = e->mode,
				      .id = git_id_of(buf_str(&hex)) });
	buf_release(&hex);
}

struct file_set_entry file_set_of_index(struct file_sets *sets, const char *top,
					const char *own)
{
	struct index_reader r = { .sets = sets, .top = new_folder(sets) };
	char *pattern = path_join(own, "sharedindex.*");
	struct strings shared = { 0 };

	git_index_read(&r.index, top);
	path_glob_last(pattern, &shared);
	if (r.index.unreadable)
		file_sets_fail(sets, "its index cannot be read");
	/* The entries that replace shared ones have no paths. */
	else if (shared.n)
		file_sets_fail(sets, "its index is split");
	table_each_key(&r.index.tracked, add_staged, &r);
	table_release(&r.folders, NULL);
	git_index_release(&r.index);
	strings_release(&shared);
	free(pattern);
	return (struct file_set_entry){ .mode = S_IFDIR, .folder = r.top };
}

static void list_tree(struct file_sets *sets, const struct git_id *id,
		      struct file_set_folder *out)
{
	struct git_listing list;

	went_well(sets, git_listing_read(sets->common, id, &list));
	EACH (e, list)
		PUSH(*out, (struct file_set_entry){ .name = xstrdup(e->name),
						    .mode = e->mode,
						    .id = e->id });
	git_listing_release(&list);
}

static void list_disk(struct file_sets *sets, const char *path,
		      struct file_set_folder *out)
{
	DIR *dir = opendir(path);
	struct stat st;

	if (!dir) {
		file_sets_fail(sets, "a folder cannot be read");
		return;
	}
	for (struct dirent *e; (e = readdir(dir));) {
		if (str_in(e->d_name, ". .."))
			continue;
		if (fstatat(dirfd(dir), e->d_name, &st, AT_SYMLINK_NOFOLLOW) <
		    0)
			file_sets_fail(sets, "a folder cannot be read");
		else
			PUSH(*out,
			     (struct file_set_entry){
				     .name = xstrdup(e->d_name),
				     .mode = st.st_mode,
				     .on_disk = path_join(path, e->d_name) });
	}
	closedir(dir);
}

struct file_set_folder *file_set_list(struct file_sets *sets,
				      struct file_set_entry *dir)
{
	if (!dir->folder && !dir->on_disk)
		dir->folder = table_get(&sets->by_id, span_of(dir->id.s));
	if (dir->folder)
		return dir->folder;
	dir->folder = new_folder(sets);
	if (dir->on_disk) {
		list_disk(sets, dir->on_disk, dir->folder);
	} else {
		list_tree(sets, &dir->id, dir->folder);
		table_put(&sets->by_id, span_of(dir->id.s), dir->folder);
	}
	return dir->folder;
}

bool file_set_read(struct file_sets *sets, const struct file_set_entry *file,
		   struct buf *out)
{
	char *link;

	buf_release(out);
	if (!file->on_disk)
		return went_well(sets, git_blob_read(sets->common, &file->id,
						     SNAPSHOT_FILE_MAX, out));
	if ((link = file_link(AT_FDCWD, file->on_disk))) {
		buf_adds(out, link);
		free(link);
		return true;
	}
	return file_read(file->on_disk, out, SNAPSHOT_FILE_MAX) == 0 ||
	       went_well(sets, xformat("a file cannot be read: %s",
				       file_read_error(errno)));
}

void file_sets_release(struct file_sets *sets)
{
	EACH (folder, sets->folders) {
		EACH (e, **folder) {
			free(e->name);
			free(e->on_disk);
		}
		free((*folder)->v);
		free(*folder);
	}
	free(sets->folders.v);
	table_release(&sets->by_id, NULL);
	free(sets->problem);
}
