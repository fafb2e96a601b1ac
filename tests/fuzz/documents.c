/* Front matter, our settings, other programs', and our edits to those. */
#include "agent/setup/config_edit.h"
#include "scanner/base/document.h"
#include "scanner/base/utf8.h"
#include "scanner/base/yaml.h"
#include "scanner/tree/frontmatter.h"
#include "tests/fuzz/fuzz.h"

void fuzz_frontmatter(struct span in)
{
	char *name = frontmatter_name(in);
	struct frontmatter f;

	frontmatter_parse(&f, in);
	REQUIRE(str_eq(name, f.name));
	REQUIRE(f.faults < 1U << FAULTS && f.body <= in.n + 1);
	REQUIRE(f.faults || (f.name && json_get(f.fields, "description")));
	frontmatter_release(&f);
	free(name);
}

static void check_document(struct document d)
{
	REQUIRE(!d.root != !d.problem);
	json_object_put(d.root);
}

void fuzz_yaml(struct span in)
{
	struct yaml ours;

	check_document(document_yaml(in, "name"));
	if (yaml_parse(&ours, "input", in) == 0)
		EACH (item, ours.items)
			REQUIRE(yaml_get(&ours, item->key) == item);
	yaml_release(&ours);
}

void fuzz_toml(struct span in)
{
	check_document(document_toml(in));
}

/* Any bytes must come back from the form in which we store paths. */
static void check_escaping(struct span in)
{
	json_object *o = json_object_new_object(), *read;
	struct buf bytes = { 0 };

	json_set(o, "bytes", json_escaped(in));
	json_set(o, "text", json_string(in));
	REQUIRE(is_utf8(json_dump(o)));
	read = json_parse(json_dump(o), NULL);
	json_unescape(&bytes, json_text(read, "bytes"));
	REQUIRE(span_eq(buf_span(&bytes), in));
	REQUIRE(!is_utf8(in) || span_eq(json_text(read, "text"), in));
	buf_release(&bytes);
	json_object_put(read);
	json_object_put(o);
}

void fuzz_json(struct span in)
{
	const char *problem = NULL;
	json_object *o = json_parse(in, &problem);

	REQUIRE(o || problem);
	json_object_put(o);
	check_document(document_json(in));
	check_document(document_json5(in));
	check_escaping(in);
}

/* Adds what a node means, whatever its layout, less any member `without`. */
static void add_meaning(struct buf *out, const struct yaml *p,
			const char *without)
{
	if (str_eq(p->key, without))
		return;
	buf_addf(out, "(%s:%s", p->key ? p->key : "",
		 p->type == YAML_TEXT && p->text ? p->text : "");
	EACH (item, p->items)
		add_meaning(out, item, without);
	buf_addc(out, ')');
}

static void require_meaning(const struct config_tree *o, const char *without,
			    const struct buf *want)
{
	struct buf got = { 0 };

	add_meaning(&got, &o->root, without);
	REQUIRE(span_eq(buf_span(&got), buf_span(want)));
	buf_release(&got);
}

#define ADDED "added-by-the-test"

/* Where setup would add a member: in "hooks", if there is one. */
static const struct yaml *place(const struct config_tree *o)
{
	const struct yaml *hooks = yaml_get(&o->root, "hooks");

	return hooks ? hooks : &o->root;
}

/* An edit may be refused. One that is made changes nothing else. */
static void add_and_remove(struct config_tree *o)
{
	json_object *more = json_object_new_object();
	const struct yaml *to = place(o), *added;
	struct buf before = { 0 };

	json_set_str(json_add_object(json_set_array(more, ADDED)), "a", "b");
	add_meaning(&before, &o->root, ADDED);
	if (config_edit_append(o, to == &o->root ? NULL : &o->root, to, more) ==
	    0) {
		require_meaning(o, ADDED, &before);
		added = yaml_get(place(o), ADDED);
		REQUIRE(added && added->items.n == 1);
		if (config_edit_remove(o, place(o), added) == 0)
			require_meaning(o, "\f", &before);
	}
	buf_release(&before);
	json_object_put(more);
}

static void try_config_edit(enum config_syntax syntax, struct span in)
{
	struct config_tree o = { .file = "input", .syntax = syntax };

	buf_add(&o.text, in);
	if (config_tree_parse(&o) == 0 && !span_has(in, ADDED) &&
	    (o.root.type == YAML_MAP || o.root.type == YAML_NULL) &&
	    (place(&o)->type == YAML_MAP || place(&o)->type == YAML_NULL))
		add_and_remove(&o);
	config_tree_release(&o);
}

void fuzz_config_edit(struct span in)
{
	try_config_edit(SYNTAX_JSON, in);
	try_config_edit(SYNTAX_JSON5, in);
	try_config_edit(SYNTAX_YAML, in);
}
