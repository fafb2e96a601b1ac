/* A stored file, as lines. */
#ifndef STORE_FILE_TEXT_H
#define STORE_FILE_TEXT_H

#include "agent/store/store.h"
#include "scanner/text/diff.h"
#include "scanner/tree/tree.h"

struct file_text {
	struct buf bytes;
	struct lines lines;
	size_t body; /* the first line after a main file's front matter */
};

/* A file that is binary, lost or forgotten has no lines, and is no error. */
void file_text_read(struct file_text *file, struct store *s,
		    const struct tree_file *f);

/* The same for the file that tree_main() gives, whatever its name. */
void file_text_read_main(struct file_text *file, struct store *s,
			 const struct tree_file *f);

void file_text_release(struct file_text *file);

#endif
