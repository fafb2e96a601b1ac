#include "scanner/tree/tree.h"

#include <fnmatch.h>
#include <inttypes.h>

#include "scanner/base/path.h"

/* The types of the records that follow those of the files. */
#define FOLDER 'd'
#define IGNORED_FOLDER 'i'

void tree_release(struct tree *t)
{
	EACH (f, *t) {
		free(f->path);
		free(f->link);
	}
	EACH (folder, t->folders)
		free(folder->path);
	free(t->folders.v);
	free(t->v);
	*t = (struct tree){ 0 };
}

void tree_add(struct tree *t, const struct tree_file *f)
{
	struct tree_file copy = *f;

	copy.path = xstrdup(f->path);
	copy.link = f->link ? xstrdup(f->link) : NULL;
	PUSH(*t, copy);
}

static int by_path(const void *a, const void *b)
{
	return strcmp(((const struct tree_file *)a)->path,
		      ((const struct tree_file *)b)->path);
}

static int by_folder_path(const void *a, const void *b)
{
	const char *x = ((const struct tree_folder *)a)->path;
	const char *y = ((const struct tree_folder *)b)->path;

	/* So that every folder comes after the one that holds it. */
	return strcmp(str_eq(x, ".") ? "" : x, str_eq(y, ".") ? "" : y);
}

void tree_sort(struct tree *t)
{
	SORT(*t, by_path);
	SORT(t->folders, by_folder_path);
}

const struct tree_file *tree_find(const struct tree *t, const char *path)
{
	struct tree_file key = { .path = (char *)path };

	return t->n ? bsearch(&key, t->v, t->n, sizeof(key), by_path) : NULL;
}

const struct tree_file *tree_main(const struct tree *t)
{
	return t->n == 1 ? t->v : tree_find(t, SKILL_FILE);
}

void tree_add_folder(struct tree *t, const struct tree_folder *folder)
{
	struct tree_folder copy = *folder;

	copy.path = xstrdup(folder->path);
	PUSH(t->folders, copy);
}

const struct tree_folder *tree_find_folder(const struct tree *t,
					   const char *path)
{
	struct tree_folder key = { .path = (char *)path };

	return t->folders.n ? bsearch(&key, t->folders.v, t->folders.n,
				      sizeof(key), by_folder_path)
			    : NULL;
}

bool tree_has_content(const struct tree_file *f)
{
	return f && (f->type == TREE_FILE || f->type == TREE_LINKED_FILE ||
		     f->type == TREE_MASKED);
}

bool tree_is_credential(const struct tree_file *f)
{
	return f && (f->type == TREE_CREDENTIAL || f->type == TREE_MASKED);
}

bool tree_is_licence(const struct tree_file *f)
{
	static const char pattern[] = "@(licen[cs]e|copying|notice)?(.txt|.md)";

	return !(f->mode & 0111) && fnmatch(pattern, path_base(f->path),
					    FNM_EXTMATCH | FNM_CASEFOLD) == 0;
}

bool tree_lacks_target(const struct tree_file *f)
{
	return f->type == TREE_LINK &&
	       digest_eq(&f->hash, &(struct digest){ 0 });
}

bool tree_same_file(const struct tree_file *a, const struct tree_file *b)
{
	if (!a || !b)
		return a == b;
	return a->type == b->type && a->mode == b->mode &&
	       str_eq(a->link, b->link) &&
	       (digest_eq(&a->hash, &b->hash) || tree_lacks_target(a) ||
		tree_lacks_target(b));
}

bool tree_next_pair(struct tree_pair *at, const struct tree *a,
		    const struct tree *b)
{
	int order;

	at->a = at->i < a->n ? &a->v[at->i] : NULL;
	at->b = at->j < b->n ? &b->v[at->j] : NULL;
	order = at->a && at->b ? by_path(at->a, at->b) : 0;
	if (order < 0)
		at->b = NULL;
	if (order > 0)
		at->a = NULL;
	at->i += at->a != NULL;
	at->j += at->b != NULL;
	return at->a || at->b;
}

void tree_encode(const struct tree *t, struct buf *out)
{
	EACH (f, *t)
		buf_addf(out, "%c %04o %" PRId64 " %s %s%c%s%c", f->type,
			 f->mode, f->size, digest_hex(&f->hash).s, f->path,
			 '\0', f->link ? f->link : "", '\0');
	EACH (folder, t->folders)
		buf_addf(out, "%c %04o 0 %064d %s%c%c",
			 folder->ignored ? IGNORED_FOLDER : FOLDER,
			 folder->mode, 0, folder->path, '\0', '\0');
}

struct digest tree_digest(const struct tree *t)
{
	struct buf bytes = { 0 };
	struct digest d;

	tree_encode(t, &bytes);
	d = digest_of(buf_span(&bytes));
	buf_release(&bytes);
	return d;
}

static bool decode_file(struct tree_file *f, struct span head, struct span link)
{
	struct span type, mode, size, hash;

	if (!span_cut(&head, ' ', &type) ||
	    !span_in(type, "f l s h x c m d i") ||
	    !span_cut(&head, ' ', &mode) || mode.n != 4 ||
	    !span_cut(&head, ' ', &size) || !span_number(size, &f->size) ||
	    !span_cut(&head, ' ', &hash) || !digest_from_hex(hash, &f->hash) ||
	    !head.n)
		return false;
	f->type = (enum tree_type)type.p[0];
	for (size_t i = 0; i < mode.n; i++)
		f->mode = f->mode << 3 | (mode.p[i] & 7);
	f->path = span_dup(head);
	f->link = link.n ? span_dup(link) : NULL;
	return true;
}

bool tree_decode(struct tree *t, struct span bytes)
{
	struct span head, link;

	*t = (struct tree){ 0 };
	while (span_cut(&bytes, '\0', &head)) {
		struct tree_file f = { 0 };

		if (!span_cut(&bytes, '\0', &link) ||
		    !decode_file(&f, head, link))
			return false;
		if (head.p[0] == FOLDER || head.p[0] == IGNORED_FOLDER) {
			PUSH(t->folders,
			     (struct tree_folder){ .path = f.path,
						   .mode = f.mode,
						   .ignored = head.p[0] ==
							      IGNORED_FOLDER });
			free(f.link);
		} else {
			PUSH(*t, f);
		}
	}
	return true;
}
