#include "scanner/pack/folder_hash.h"

#define FOLDER_MAX (4 * MIB)

bool folder_hash_is(const char *text)
{
	return digest_from_hex(span_of(text), &(struct digest){ 0 });
}

/*
 * The order of ASCII in JavaScript's localeCompare(), without regard to case.
 */
static size_t weight(char c)
{
	static const char marks[] = " _-,;:!?.'\"()[]{}@*/\\&#%`^+<=>|~$";

	if (is_one_of(c, marks))
		return 1 + (size_t)(strchr(marks, c) - marks);
	return c ? LEN(marks) + (unsigned char)(is_upper(c) ? c | 32 : c) : 0;
}

static int by_collation(const void *pa, const void *pb)
{
	const char *a = (*(const struct tree_file *const *)pa)->path;
	const char *b = (*(const struct tree_file *const *)pb)->path;
	size_t i = 0;

	while (a[i] && weight(a[i]) == weight(b[i]))
		i++;
	/* Of two names that differ only in case, the lower comes first. */
	return a[i] || b[i] ? COMPARE(weight(a[i]), weight(b[i]))
			    : strcmp(b, a);
}

bool folder_hash_matches(const char *hash, const struct tree *tree,
			 folder_file_fn *load, void *context)
{
	VEC(const struct tree_file *) files = { 0 };
	struct buf all = { 0 }, content = { 0 };
	struct digest wanted, actual;
	bool ok = digest_from_hex(span_of(hash), &wanted);

	EACH (f, *tree)
		PUSH(files, f);
	SORT(files, by_collation);
	for (size_t i = 0; ok && i < files.n; i++) {
		const struct tree_file *f = files.v[i];

		ok = tree_has_content(f) &&
		     all.n + (size_t)f->size <= FOLDER_MAX &&
		     load(context, f, &content);
		buf_adds(&all, f->path);
		buf_add(&all, buf_span(&content));
	}
	actual = digest_of(buf_span(&all));
	buf_release(&all);
	buf_release(&content);
	free(files.v);
	return ok && digest_eq(&wanted, &actual);
}
