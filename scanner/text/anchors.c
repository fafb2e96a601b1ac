#include "scanner/text/anchors.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include "scanner/base/error.h"
#include "scanner/base/rules.h"

/* Longer lines are searched in pieces, which bounds any backtracking. */
#define PIECE 2048
#define MATCH_LIMIT 100000

struct anchor_kind {
	char *name;
	VEC(pcre2_code *) patterns;
	struct strings texts; /* the source of each pattern */
	struct strings everyday;
	bool weak;
	pcre2_match_data *match;
	pcre2_match_context *limits;
};

static struct anchor_kind *find_kind(const struct anchors *a, const char *name)
{
	EACH (kind, *a)
		if (str_eq(kind->name, name))
			return kind;
	return NULL;
}

static struct anchor_kind *find_or_add_kind(struct anchors *a, const char *name)
{
	struct anchor_kind *known = find_kind(a, name), fresh = { 0 };

	if (known)
		return known;
	fresh.name = xstrdup(name);
	fresh.match = pcre2_match_data_create(2, NULL);
	fresh.limits = pcre2_match_context_create(NULL);
	if (!fresh.match || !fresh.limits)
		die("out of memory");
	pcre2_set_match_limit(fresh.limits, MATCH_LIMIT);
	PUSH(*a, fresh);
	return &a->v[a->n - 1];
}

/* Adds a pattern. Returns 0, or PCRE2's error code with `offset` set. */
static int compile(struct anchor_kind *kind, const char *text, size_t *offset)
{
	int error;
	pcre2_code *code =
		pcre2_compile((PCRE2_SPTR)text, PCRE2_ZERO_TERMINATED,
			      PCRE2_EXTENDED, &error, offset, NULL);

	if (!code)
		return error;
	/* Where executable memory is denied, the interpreter takes over. */
	pcre2_jit_compile(code, PCRE2_JIT_COMPLETE);
	PUSH(kind->patterns, code);
	strings_add(&kind->texts, text);
	return 0;
}

static int add_pattern(struct anchor_kind *kind, const struct yaml *node)
{
	PCRE2_UCHAR message[256];
	size_t offset;
	int error;

	if (!node->text)
		return yaml_fault(node, "'pattern' needs a single value");
	error = compile(kind, node->text, &offset);
	if (!error)
		return 0;
	pcre2_get_error_message(error, message, sizeof(message));
	return yaml_fault(node, "bad pattern, at character %zu: %s", offset,
			  (const char *)message);
}

static int add_file(void *context, const struct yaml *root)
{
	EACH (node, root->items) {
		struct anchor_kind *kind = find_or_add_kind(context, node->key);
		const struct yaml *pattern = yaml_get(node, "pattern");

		if (yaml_check_keys(node, "pattern everyday weak") < 0 ||
		    yaml_flag(node, "weak", &kind->weak) < 0 ||
		    (pattern && add_pattern(kind, pattern) < 0) ||
		    yaml_strings(yaml_get(node, "everyday"), &kind->everyday) <
			    0)
			return -1;
		if (!kind->patterns.n)
			return yaml_fault(node, "'%s' has no pattern",
					  node->key);
	}
	return 0;
}

int anchors_load(struct anchors *a, const char *user_dir)
{
	*a = (struct anchors){ 0 };
	return rules_load(user_dir, "anchors.yaml", add_file, a);
}

json_object *anchors_encode(const struct anchors *a)
{
	json_object *kinds = json_object_new_array();

	EACH (kind, *a) {
		json_object *o = json_add_object(kinds);

		json_set_str(o, "name", kind->name);
		json_set_bool(o, "weak", kind->weak);
		json_set_strings(o, "patterns", &kind->texts);
		json_set_strings(o, "everyday", &kind->everyday);
	}
	return kinds;
}

void anchors_decode(struct anchors *a, json_object *kinds)
{
	*a = (struct anchors){ 0 };
	JSON_EACH (o, kinds) {
		struct anchor_kind *kind =
			find_or_add_kind(a, json_text(o.v, "name").p);
		size_t offset;

		kind->weak = json_true(o.v, "weak");
		JSON_EACH (text, json_get(o.v, "patterns"))
			if (compile(kind, json_text(text.v, "").p, &offset))
				die("cannot compile a pattern a second time");
		JSON_EACH (text, json_get(o.v, "everyday"))
			strings_add(&kind->everyday, json_text(text.v, "").p);
	}
}

bool anchors_has_kind(const struct anchors *a, const char *name)
{
	return find_kind(a, name);
}

void anchors_release(struct anchors *a)
{
	EACH (kind, *a) {
		EACH (code, kind->patterns)
			pcre2_code_free(*code);
		free(kind->patterns.v);
		strings_release(&kind->texts);
		strings_release(&kind->everyday);
		pcre2_match_data_free(kind->match);
		pcre2_match_context_free(kind->limits);
		free(kind->name);
	}
	free(a->v);
	*a = (struct anchors){ 0 };
}

bool anchors_is_weak(const struct anchors *a, const char *name)
{
	const struct anchor_kind *kind = find_kind(a, name);

	return kind && kind->weak;
}

static bool is_everyday(const struct anchors *a, struct span token)
{
	char lower[PIECE + 1];

	for (size_t i = 0; i < token.n; i++)
		lower[i] = (char)(token.p[i] | (is_alpha(token.p[i]) ? 32 : 0));
	lower[token.n] = '\0';
	/* All lists count: an everyday host is no rarer as a URL. */
	EACH (kind, *a)
		if (strings_match(&kind->everyday, lower))
			return true;
	return false;
}

static void find_in_piece(const struct anchors *a,
			  const struct anchor_kind *kind,
			  const pcre2_code *code, struct span piece,
			  anchor_fn *fn, void *context)
{
	const PCRE2_SIZE *at = pcre2_get_ovector_pointer(kind->match);

	for (size_t from = 0; from < piece.n; from = MAX(at[1], from + 1)) {
		struct span token;

		if (pcre2_match(code, (PCRE2_SPTR)piece.p, piece.n, from, 0,
				kind->match, kind->limits) < 0)
			return;
		token = span_skip(span_take(piece, at[1]), at[0]);
		if (token.n)
			fn(context, is_everyday(a, token) ? NULL : kind->name,
			   token);
	}
}

/* Without a name, looks for every kind. */
void anchors_find_kind(const struct anchors *a, const char *name,
		       struct span line, anchor_fn *fn, void *context)
{
	while (line.n) {
		struct span piece = span_take(line, PIECE);
		const char *space = memrchr(piece.p, ' ', piece.n);

		if (piece.n < line.n && space && space > piece.p)
			piece.n = (size_t)(space - piece.p);
		EACH (kind, *a) {
			if (name && !str_eq(kind->name, name))
				continue;
			EACH (code, kind->patterns)
				find_in_piece(a, kind, *code, piece, fn,
					      context);
		}
		line = span_skip(line, piece.n);
	}
}

void anchors_find(const struct anchors *a, struct span line, anchor_fn *fn,
		  void *context)
{
	anchors_find_kind(a, NULL, line, fn, context);
}
