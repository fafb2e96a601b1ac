#include "scanner/git/objects.h"

#include <sys/stat.h>

#include "scanner/base/clock.h"
#include "scanner/base/path.h"

/* Of an author's name, and of the address. */
#define AUTHOR_PART_MAX 128

/* In seconds: the end of the year 9999. */
#define DATE_MAX INT64_C(253402300799)

bool id_among(const git_oid *id, json_object *ids)
{
	const char *hex = git.oid_tostr_s(id);

	JSON_EACH (it, ids)
		if (json_is(it.v, "", hex))
			return true;
	return false;
}

bool has_any_object(git_repository *repo, json_object *ids)
{
	bool found = false;
	git_odb *odb;
	git_oid id;

	if (git.repository_odb(&odb, repo) < 0)
		return false;
	JSON_EACH (it, ids)
		found = found ||
			(git.oid_fromstrp(&id, json_text(it.v, "").p) == 0 &&
			 git.odb_exists(odb, &id) == 1);
	git.odb_free(odb);
	return found;
}

bool node_read(git_repository *repo, const git_oid *id, struct commit_node *out)
{
	git_commit *c;

	if (git.commit_lookup(&c, repo, id) < 0)
		return false;
	*out = (struct commit_node){ *id, *git.commit_tree_id(c),
				     git.commit_time(c) };
	git.commit_free(c);
	return true;
}

bool node_named(git_repository *repo, const char *name, struct commit_node *out)
{
	git_oid id;

	return (git.oid_fromstrp(&id, name) == 0 ||
		git.reference_name_to_id(&id, repo, name) == 0) &&
	       node_read(repo, &id, out);
}

void node_parents(git_repository *repo, const struct commit_node *node,
		  struct commit_parents *out)
{
	git_commit *c;
	unsigned count;

	out->n = 0;
	out->incomplete = true;
	if (git.commit_lookup(&c, repo, &node->id) < 0)
		return;
	count = git.commit_parentcount(c);
	for (unsigned i = 0; i < MIN(count, PARENTS_MAX); i++)
		out->n += node_read(repo, git.commit_parent_id(c, i),
				    &out->v[out->n]);
	/* From 1.7 on, libgit2 hides the parents at a shallow clone's edge. */
	out->incomplete =
		count ? out->n < count
		      : strstr(git.commit_raw_header(c), "\nparent ") != NULL;
	git.commit_free(c);
}

json_object *node_describe(git_repository *repo, const git_oid *id, bool exact)
{
	const git_signature *by;
	json_object *o;
	git_commit *c;
	char *author;

	if (git.commit_lookup(&c, repo, id) < 0)
		return NULL;
	by = git.commit_author(c);
	author = xformat("%.*s <%.*s>", AUTHOR_PART_MAX, by->name,
			 AUTHOR_PART_MAX, by->email);
	o = json_object_new_object();
	json_set_str(o, "commit", git.oid_tostr_s(id));
	json_set_str(o, "author", author);
	json_set_int(o, "time",
		     by->when.time > 0 && by->when.time <= DATE_MAX
			     ? by->when.time * SECOND
			     : 0);
	json_set_bool(o, "exact", exact);
	free(author);
	git.commit_free(c);
	return o;
}

bool entry_below(git_repository *repo, const struct git_path_entry *folder,
		 struct span path, struct git_path_entry *out)
{
	struct span part;

	*out = *folder;
	while (out->mode && path.n && span_cut(&path, '/', &part)) {
		const git_tree_entry *e = NULL;
		git_tree *tree = NULL;
		char *name;

		if (out->mode == GIT_FILEMODE_TREE &&
		    git.tree_lookup(&tree, repo, &out->id) < 0)
			return false;
		name = span_dup(part);
		if (tree)
			e = git.tree_entry_byname(tree, name);
		*out = e ? (struct git_path_entry){ *git.tree_entry_id(e),
						    git.tree_entry_filemode(e) }
			 : (struct git_path_entry){ 0 };
		git.tree_free(tree);
		free(name);
	}
	return true;
}

bool entry_at(git_repository *repo, const git_oid *tree, struct span path,
	      struct git_path_entry *out)
{
	return entry_below(repo,
			   &(struct git_path_entry){ *tree, GIT_FILEMODE_TREE },
			   path, out);
}

bool entry_main(git_repository *repo, const struct git_path_entry *item,
		struct git_path_entry *out)
{
	return entry_below(repo, item,
			   span_of(S_ISREG(item->mode) ? "" : SKILL_FILE), out);
}

bool blob_content(git_repository *repo, const git_oid *id, size_t max,
		  struct buf *out)
{
	git_object_t type;
	git_blob *blob;
	git_odb *odb;
	size_t size;
	int rc;

	if (git.repository_odb(&odb, repo) < 0)
		return false;
	rc = git.odb_read_header(&size, &type, odb, id);
	git.odb_free(odb);
	if (rc < 0 || size > max || git.blob_lookup(&blob, repo, id) < 0)
		return false;
	buf_resize(out, 0);
	buf_add(out, (struct span){ git.blob_rawcontent(blob),
				    (size_t)git.blob_rawsize(blob) });
	git.blob_free(blob);
	return true;
}
