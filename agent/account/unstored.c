#include "agent/account/unstored.h"

#include "agent/lineage/limits.h"
#include "agent/lineage/source_text.h"
#include "agent/lineage/unstored.h"
#include "agent/pack/outside.h"
#include "scanner/base/error.h"

#define NOT_BY_API "its text is not stored, and the API searches no such file"

struct unstored_search {
	struct remaining *out;
	const struct account_basis *basis;
	bool in_plugin; /* a holder was found there */
};

static bool is_listed(const struct remaining *r, const char *path)
{
	EACH (known, r->holders)
		if (str_eq(known->path, path))
			return true;
	return false;
}

/* Takes over `reason`. */
static void add_holder(struct remaining *r, const char *path,
		       enum item_kind kind, const char *cause, char *reason)
{
	PUSH(r->holders, (struct remaining_item){ .path = xstrdup(path),
						  .kind = kind,
						  .cause = xstrdup(cause),
						  .reason = reason });
}

/* Without its skills, nothing calls a revoked plugin's other scripts. */
static void judge_plugin_file(void *context, const struct outside_file *f)
{
	struct unstored_search *s = context;
	const struct revoke_check *c = s->basis->check;

	if (is_listed(s->out, f->path))
		return;
	if (s->basis->confined && revoke_check_is_containing(c)) {
		remaining_add_unseen(s->out, f->folder,
				     "the API searches no plugin's hooks and "
				     "scripts");
		return;
	}
	if (revoke_check_is_containing(c)
		    ? !containing_in(&c->source.containing, f->content)
		    : !f->hook || !f->pack ||
			      !source_spec_has_pack(&c->source, f->pack))
		return;
	s->in_plugin = true;
	add_holder(s->out, f->path, KIND_SKILL, "plugin",
		   xformat("it is in no skill; uninstall the plugin '%s'",
			   f->plugin));
	strings_add(&s->out->holders.v[s->out->holders.n - 1].harnesses,
		    f->installer);
}

static void search_plugins(struct unstored_search *s)
{
	const struct account_basis *b = s->basis;
	const struct revoke_check *c = b->check;
	struct strings partial = { 0 };

	if (revoke_check_is_containing(c) ||
	    (c->source.parts.n && !c->source.skill))
		outside_each(b->store, b->settings->rules_dir,
			     judge_plugin_file, s, &partial);
	if (revoke_check_is_containing(c))
		EACH (folder, partial)
			remaining_add_unseen(
				s->out, *folder,
				"some of its hooks and scripts are "
				"too large, or cannot be read");
	strings_release(&partial);
}

/* Does the text have a URL, a path or another anchor that the source has? */
static bool shares_anchor(const struct account_basis *b, struct span text)
{
	struct matches matches = { 0 };
	struct text_context context;
	struct span line;
	struct query q;

	if (text_context_open(&context, b->store, b->settings) < 0) {
		text_context_close(&context);
		return true;
	}
	query_init(&q, &context.hasher, &context.anchors);
	while (span_line(&text, &line))
		query_add(&q, line_text(line), false);
	query_finish(&q);
	EACH (fingerprint, b->check->text.fingerprints) {
		struct match_source source =
			match_source_of(&q, buf_span(fingerprint));

		match_lines(&matches, MATCH_LEFTOVER, &q, &source, 1, NULL,
			    NULL);
		free(source.hits);
	}
	free(matches.v);
	query_release(&q);
	text_context_close(&context);
	return matches.n;
}

static void search_item(struct unstored_search *s, const struct version *v)
{
	const struct account_basis *b = s->basis;
	struct revoke_check *c = b->check;
	const struct tree *tree =
		&lineage_view(&c->lineage, v->skill, v->number)->files.tree;
	struct buf text = { 0 };

	if (!tree->n || tree_has_content(tree_main(tree)) ||
	    is_listed(s->out, v->path) || revoke_check_whole_item(c, v) ||
	    !unstored_read(v, &text))
		goto out;
	if (!revoke_check_is_containing(c)) {
		if (limits_hide_lines(&c->descendants, v->skill) &&
		    shares_anchor(b, buf_span(&text)))
			remaining_add_unseen(
				s->out, v->path,
				"its text is not stored, and it shares an "
				"address or a name with the source; read it");
	} else if (b->confined) {
		/* Asking for text after text would spell the file out. */
		remaining_add_unseen(s->out, v->path, NOT_BY_API);
	} else if (containing_in(&c->source.containing, buf_span(&text))) {
		add_holder(s->out, v->path, v->kind, "failed",
			   xstrdup("the record does not hold its text; edit it "
				   "yourself"));
	}
out:
	buf_release(&text);
}

void unstored_find(struct account *a, const struct account_basis *basis)
{
	struct unstored_search s = { &a->remaining, basis, false };
	struct error pending = error_take();
	struct versions all = { 0 };

	versions_latest(basis->store, &all);
	EACH (v, all)
		if (v->kind != KIND_SKILL && v->change != CHANGE_REMOVED)
			search_item(&s, v);
	search_plugins(&s);
	if (s.in_plugin && a->exposed.sought)
		strings_add(&a->exposed.history.missing,
			    "a plugin's hooks and scripts may have run in any "
			    "session, and those sessions are not listed");
	error_clear();
	if (pending.kind)
		error_raise(&pending);
	error_release(&pending);
	versions_release(&all);
}
