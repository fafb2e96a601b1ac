#include "scanner/tree/buried.h"

#include <dirent.h>
#include <fcntl.h>

#include "scanner/base/file.h"
#include "scanner/base/path.h"
#include "scanner/tree/listing.h"
#include "scanner/tree/walk.h"

struct buried_skills {
	uint64_t tick; /* of the folder's node, at the search */
	struct strings paths;
};

static void skills_free(void *value)
{
	struct buried_skills *skills = value;

	strings_release(&skills->paths);
	free(skills);
}

/* Breadth first, so that the limit costs the least likely places. */
static void search(const char *top, struct strings *found)
{
	struct strings queue = { 0 };

	strings_add(&queue, "");
	for (size_t i = 0; i < queue.n && i < WALK_FOLDERS_MAX; i++) {
		char *path = path_join(top, queue.v[i]);
		int fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
		struct listing list = { 0 };

		if (fd >= 0)
			listing_read(&list, fd);
		EACH (entry, list)
			if (entry->type == DT_DIR &&
			    !str_eq(entry->name, ".git"))
				PUSH(queue, path_join(queue.v[i], entry->name));
			else if (str_eq(entry->name, SKILL_FILE))
				strings_add(found, queue.v[i]);
		listing_release(&list);
		file_close(fd);
		free(path);
	}
	strings_release(&queue);
}

const struct strings *buried_find(struct buried *b, const struct node *dir)
{
	char *path = node_path(dir);
	struct buried_skills *skills = table_get(&b->now, span_of(path));

	if (!skills && !(skills = table_get(&b->before, span_of(path))))
		skills = xcalloc(1, sizeof(*skills));
	table_remove(&b->before, span_of(path));
	table_put(&b->now, span_of(path), skills);
	if (skills->tick != dir->tick) {
		skills->tick = dir->tick;
		strings_release(&skills->paths);
		search(path, &skills->paths);
	}
	free(path);
	return &skills->paths;
}

void buried_sweep(struct buried *b)
{
	table_release(&b->before, skills_free);
	b->before = b->now;
	b->now = (struct table){ 0 };
}

void buried_release(struct buried *b)
{
	table_release(&b->before, skills_free);
	table_release(&b->now, skills_free);
}
