#include "scanner/tree/listing.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>

#include "scanner/base/span.h"

static int by_name(const void *a, const void *b)
{
	return strcmp(((const struct listing_entry *)a)->name,
		      ((const struct listing_entry *)b)->name);
}

int listing_read(struct listing *list, int dir)
{
	_Alignas(struct dirent64) char block[16384];
	ssize_t n;

	*list = (struct listing){ 0 };
	while ((n = getdents64(dir, block, sizeof(block))) > 0)
		for (ssize_t at = 0; at < n;) {
			const struct dirent64 *e = (void *)(block + at);
			unsigned char type = e->d_type;
			struct stat st;

			at += e->d_reclen;
			if (str_eq(e->d_name, ".") || str_eq(e->d_name, ".."))
				continue;
			if (type == DT_UNKNOWN) {
				if (fstatat(dir, e->d_name, &st,
					    AT_SYMLINK_NOFOLLOW) < 0)
					continue;
				type = IFTODT(st.st_mode);
			}
			PUSH(*list, (struct listing_entry){ xstrdup(e->d_name),
							    type });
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
