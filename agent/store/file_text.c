#include "agent/store/file_text.h"

#include "agent/store/blob.h"
#include "scanner/base/path.h"
#include "scanner/tree/frontmatter.h"

static void read_text(struct file_text *file, struct store *s,
		      const struct tree_file *f, bool is_main)
{
	struct frontmatter front = { 0 };

	*file = (struct file_text){ 0 };
	if (tree_has_content(f))
		blob_read(s, &f->hash, &file->bytes);
	lines_init(&file->lines, buf_span(&file->bytes));
	if (!is_main)
		return;
	frontmatter_parse(&front, buf_span(&file->bytes));
	file->body = front.body ? front.body - 1 : 0;
	frontmatter_release(&front);
}

void file_text_read(struct file_text *file, struct store *s,
		    const struct tree_file *f)
{
	read_text(file, s, f, str_eq(f->path, SKILL_FILE));
}

void file_text_read_main(struct file_text *file, struct store *s,
			 const struct tree_file *f)
{
	read_text(file, s, f, true);
}

void file_text_release(struct file_text *file)
{
	lines_release(&file->lines);
	buf_release(&file->bytes);
}
