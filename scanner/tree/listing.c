#include "scanner/tree/listing.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>

#include "scanner/base/span.h"

static int by_name(const void *a, const void *b)
{
	return strcmp(((const struct listed *)a)->name,
		      ((const struct listed *)b)->name);
}

static void add(struct listing *list, int dir, const struct dirent64 *entry)
{
	unsigned char type = entry->d_type;
	struct stat st;

	if (str_eq(entry->d_name, ".") || str_eq(entry->d_name, ".."))
		return;
	if (type == DT_UNKNOWN) {
		if (fstatat(dir, entry->d_name, &st, AT_SYMLINK_NOFOLLOW) < 0)
			return;
		type = IFTODT(st.st_mode);
	}
	PUSH(*list, (struct listed){ xstrdup(entry->d_name), type });
}

int listing_read(struct listing *list, int dir)
{
	_Alignas(struct dirent64) char block[16384];
	ssize_t n;

	*list = (struct listing){ 0 };
	while ((n = getdents64(dir, block, sizeof(block))) > 0)
		for (ssize_t at = 0; at < n;) {
			const struct dirent64 *entry = (void *)(block + at);

			add(list, dir, entry);
			at += entry->d_reclen;
		}
	SORT(*list, by_name);
	return (int)n;
}

void listing_release(struct listing *list)
{
	EACH (entry, *list)
		free(entry->name);
	free(list->v);
	*list = (struct listing){ 0 };
}
