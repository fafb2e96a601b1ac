#include "scanner/tree/pattern.h"

void file_patterns_add(struct file_patterns *list, enum item_kind kind,
		       const char *path)
{
	PUSH(*list, (struct file_pattern){ xstrdup(path), kind });
}

void file_patterns_release(struct file_patterns *list)
{
	EACH (pattern, *list)
		free(pattern->path);
	free(list->v);
	*list = (struct file_patterns){ 0 };
}
