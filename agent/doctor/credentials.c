/* Searches the store for credential files that format 1 kept. */
#include "agent/doctor/check.h"

#include "agent/store/blob.h"
#include "agent/store/version.h"
#include "scanner/base/path.h"
#include "scanner/base/table.h"
#include "scanner/shell/shell.h"
#include "scanner/tree/ignore.h"

struct credential_search {
	struct doctor *doctor;
	struct ignore ignore;
	struct table seen; /* keyed by a hash or a skill, and a path */
	struct buf content;
	bool unread; /* some stored file could not be searched */
};

static bool first_visit(struct credential_search *search, struct span id,
			const char *path)
{
	struct buf key = { 0 };
	bool added;

	buf_add(&key, id);
	buf_adds(&key, path);
	added = table_add(&search->seen, buf_span(&key));
	buf_release(&key);
	return added;
}

static void report_credential(struct credential_search *search,
			      const struct version *v, const char *file)
{
	/* Other versions of a file such as .npmrc may have no secret. */
	bool by_name = ignore_credential(&search->ignore, path_base(file),
					 span_of(""));
	struct store *store = search->doctor->store;
	struct buf subject = { 0 }, words = { 0 };
	struct version latest, at_path;

	if (by_name && !first_visit(search, KEY(v->skill), file))
		return;
	/* Name the skill by its path, unless another has lain there since. */
	version_latest(store, v->skill, &latest);
	version_at_path(store, latest.path, &at_path);
	buf_adds(&subject,
		 at_path.skill == v->skill ? latest.path : latest.name);
	version_release(&latest);
	version_release(&at_path);
	if (!by_name)
		buf_addf(&subject, "@%lld", (long long)v->number);
	shell_quote(&words, buf_span(&subject));
	buf_adds(&words, *file == '-' ? " ./" : " ");
	shell_quote(&words, span_of(file));
	check_add(search->doctor, CHECK_PROBLEM,
		  "an earlier release stored the content of '%s' in %s@%lld",
		  file, v->name, (long long)v->number);
	check_fix(search->doctor, "skilltrail forget %s --yes",
		  buf_str(&words));
	buf_release(&subject);
	buf_release(&words);
}

static void search_file(struct credential_search *search,
			const struct version *v, const struct tree_file *f)
{
	enum blob_fault fault;

	if (f->type != TREE_FILE || !f->size ||
	    !first_visit(search, digest_span(&f->hash), f->path))
		return;
	fault = blob_read(search->doctor->store, &f->hash, &search->content);
	if (fault)
		search->unread |= fault != BLOB_FORGOTTEN;
	else if (ignore_credential(&search->ignore, path_base(f->path),
				   buf_span(&search->content)))
		report_credential(search, v, f->path);
}

/* Stops at the first tree of format 2, as no older one comes after that. */
static bool search_entry(void *context, const struct entry *e)
{
	struct credential_search *search = context;
	struct version_files files = { 0 };
	struct version v;
	bool older;

	if (version_from_entry(&v, e))
		search->unread |= version_read_files(search->doctor->store, &v,
						     &files) < 0;
	older = !files.tree.folders.n;
	for (size_t i = 0; older && i < files.tree.n; i++)
		search_file(search, &v, &files.tree.v[i]);
	version_files_release(&files);
	version_release(&v);
	return older;
}

void check_credentials(struct doctor *d)
{
	struct credential_search search = { .doctor = d };

	d->name = "credentials";
	if (ignore_load(&search.ignore, d->settings.rules_dir) == 0)
		chain_each(d->store, 0, search_entry, &search);
	else
		search.unread = true;
	if (search.unread || store_failed(d->store))
		check_add(d, CHECK_BLIND,
			  "not every stored file could be searched for "
			  "credentials");
	check_pass(d, "the record holds no credential file");
	ignore_release(&search.ignore);
	table_release(&search.seen, NULL);
	buf_release(&search.content);
}
