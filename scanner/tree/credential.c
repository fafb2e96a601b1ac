#include "scanner/tree/credential.h"

#include <fnmatch.h>

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include "scanner/base/error.h"
#include "scanner/base/rules.h"
#include "scanner/text/mask.h"

#define MATCH_LIMIT 1000000

static int compile(struct credential_rule *rule, const struct yaml *item)
{
	PCRE2_UCHAR message[256];
	PCRE2_SIZE offset;
	const char *text;
	int error;

	if (yaml_text(item, "holding", &text) < 0)
		return -1;
	rule->holding = pcre2_compile((PCRE2_SPTR)text, PCRE2_ZERO_TERMINATED,
				      PCRE2_EXTENDED, &error, &offset, NULL);
	if (rule->holding)
		return 0;
	pcre2_get_error_message(error, message, sizeof(message));
	return yaml_fault(yaml_get(item, "holding"), "bad pattern: %s",
			  (const char *)message);
}

static int add_file(void *context, const struct yaml *root)
{
	const struct yaml *list = yaml_get(root, "credentials");
	struct credential_rules *rules = context;

	if (yaml_check_keys(root, "examples backups credentials") < 0 ||
	    yaml_strings(yaml_get(root, "examples"), &rules->examples) < 0 ||
	    yaml_strings(yaml_get(root, "backups"), &rules->backups) < 0)
		return -1;
	if (!list)
		return 0;
	if (list->type != YAML_LIST)
		return yaml_fault(list, "'credentials' must be a list");
	EACH (item, list->items) {
		struct credential_rule *rule;

		PUSH(rules->list, (struct credential_rule){ 0 });
		rule = &rules->list.v[rules->list.n - 1];
		if (yaml_check_keys(item, "names holding runtime") < 0 ||
		    yaml_flag(item, "runtime", &rule->runtime) < 0 ||
		    yaml_strings(yaml_get(item, "names"), &rule->names) < 0 ||
		    ((!rule->names.n || rule->runtime ||
		      yaml_get(item, "holding")) &&
		     compile(rule, item) < 0))
			return -1;
	}
	return 0;
}

int credential_rules_load(struct credential_rules *rules, const char *user_dir)
{
	*rules = (struct credential_rules){ 0 };
	return rules_load(user_dir, "credentials.yaml", add_file, rules);
}

void credential_rules_release(struct credential_rules *rules)
{
	EACH (rule, rules->list) {
		strings_release(&rule->names);
		pcre2_code_free(rule->holding);
	}
	free(rules->list.v);
	strings_release(&rules->examples);
	strings_release(&rules->backups);
	*rules = (struct credential_rules){ 0 };
}

static bool content_matches(pcre2_code *code, struct span content)
{
	pcre2_match_data *match = pcre2_match_data_create(1, NULL);
	pcre2_match_context *limits = pcre2_match_context_create(NULL);
	bool result;

	if (!match || !limits)
		die("out of memory");
	/* Compiled only now, since most commands never match anything. */
	pcre2_jit_compile(code, PCRE2_JIT_COMPLETE);
	pcre2_set_match_limit(limits, MATCH_LIMIT);
	result = pcre2_match(code, (PCRE2_SPTR)(content.n ? content.p : ""),
			     MIN(content.n, CREDENTIAL_SEARCHED), 0, 0, match,
			     limits) >= 0;
	pcre2_match_context_free(limits);
	pcre2_match_data_free(match);
	return result;
}

static bool name_matches(const struct strings *patterns, const char *name)
{
	EACH (pattern, *patterns)
		if (fnmatch(*pattern, name, FNM_CASEFOLD) == 0)
			return true;
	return false;
}

enum credential_match credential_match(const struct credential_rules *rules,
				       const struct strings *names,
				       const struct span *content)
{
	bool example = name_matches(&rules->examples, names->v[0]);
	enum credential_match result = CREDENTIAL_NONE;

	EACH (rule, rules->list) {
		bool named = false;

		EACH (name, *names)
			named |= !example && name_matches(&rule->names, *name);
		if (named && (!content || !rule->holding ||
			      content_matches(rule->holding, *content)))
			return CREDENTIAL_BY_NAME;
		if (!rule->names.n && content &&
		    content_matches(rule->holding, *content))
			result = CREDENTIAL_BY_CONTENT;
	}
	return result;
}

bool credential_in_runtime(const struct credential_rules *rules,
			   struct span content)
{
	EACH (rule, rules->list)
		if (rule->runtime && content_matches(rule->holding, content))
			return true;
	return false;
}

struct credential_masker {
	struct buf *out;
	struct span rest;
};

static struct span current_line(const struct credential_masker *m)
{
	return span_take(m->rest, span_find(m->rest, "\n"));
}

static void copy(struct credential_masker *m, size_t n)
{
	buf_add(m->out, span_take(m->rest, n));
	m->rest = span_skip(m->rest, n);
}

static void copy_any_of(struct credential_masker *m, const char *set)
{
	while (m->rest.n && is_one_of(*m->rest.p, set))
		copy(m, 1);
}

static void hide(struct credential_masker *m, size_t n)
{
	buf_adds(m->out, n ? MASK : "");
	m->rest = span_skip(m->rest, n);
}

/* Measures the first shell word. False if it is unclosed, or runs a command. */
static bool shell_word_length(struct span s, size_t *length)
{
	char quote = 0;
	size_t n;

	for (n = 0; n < s.n; n++) {
		char c = s.p[n];

		if (quote != '\'' &&
		    (c == '`' || span_starts(span_skip(s, n), "$(")))
			return false;
		if (!quote && (is_space(c) || is_one_of(c, ";&|<>(")))
			break;
		if (c == '\\' && quote != '\'')
			n++;
		else if (c == quote || (!quote && is_one_of(c, "'\"")))
			quote = (char)(quote ? 0 : c);
	}
	*length = MIN(n, s.n);
	return !quote;
}

static bool mask_assignment(struct credential_masker *m)
{
	size_t name = span_starts(m->rest, "export ") ? strlen("export ") : 0;
	size_t end = name + span_word(span_skip(m->rest, name), "_").n, n;

	while (end < m->rest.n && m->rest.p[end] == ' ')
		end++;
	if (end == name || end == m->rest.n || m->rest.p[end] != '=')
		return false;
	/* "NAME = value" assigns, but "NAME= command" runs the command. */
	end += m->rest.p[end - 1] == ' ' &&
	       span_starts(span_skip(m->rest, end), "= ");
	if (!shell_word_length(span_skip(m->rest, end + 1), &n))
		return false;
	copy(m, end + 1);
	hide(m, n);
	return true;
}

/* Masks the rest of the line. Returns false if all of it was one secret. */
static bool mask_line(struct credential_masker *m)
{
	struct span line = current_line(m);
	size_t start = m->out->n;

	mask_secrets(m->out, line);
	m->rest = span_skip(m->rest, line.n);
	return !span_is(span_trim(span_skip(buf_span(m->out), start)), MASK);
}

/* Is it one of the lines around a key in a PEM file, which are not secret? */
static bool is_pem_label(struct span line)
{
	static const char *const starts[] = {
		"-----BEGIN ",	  "-----END ", "Proc-Type:",  "DEK-Info:",
		"Bag Attributes", "Key Attr",  "localKeyID:", "friendlyName:",
		"subject=",	  "issuer=",   "Version:",    "Comment:",
	};

	for (size_t i = 0; i < LEN(starts); i++)
		if (span_starts(line, starts[i]))
			return line.n <= 80 &&
			       span_word(line, " -_:,.=<>/@*").n == line.n;
	return false;
}

/* Could it be a word of a sentence or a command, and not a setting's syntax? */
static bool is_prose_word(struct span word)
{
	bool url = span_has(word, "://"), lower = false;

	for (size_t i = 0; i < word.n; i++) {
		if (is_one_of(word.p[i], url ? "\"{}" : "\"{}:="))
			return false;
		lower |= is_lower(word.p[i]);
	}
	return lower;
}

/* A setting's value is one word. Two words in a row are prose or a command. */
static bool has_phrase(struct span line)
{
	bool after_word = false;
	struct span word;

	while (span_cut(&line, ' ', &word)) {
		if (after_word && is_prose_word(word))
			return true;
		if (word.n)
			after_word = is_prose_word(word);
	}
	return false;
}

bool credential_mask(struct buf *out, struct span text, bool run)
{
	struct credential_masker m = { out, text };
	bool commands = false, in_pem = false;

	while (copy_any_of(&m, " \t\r\n;"), m.rest.n) {
		struct span line = span_trim(current_line(&m));

		if (is_pem_label(line)) {
			in_pem = !span_starts(line, "-----END ") &&
				 (in_pem || span_starts(line, "-----BEGIN "));
			copy(&m, line.n);
		} else if (line.n &&
			   ((in_pem && span_word(line, "+/=_-").n == line.n) ||
			    (!run && !has_phrase(line)))) {
			hide(&m, line.n);
		} else if (*m.rest.p == '#') {
			copy_any_of(&m, "# ");
			mask_assignment(&m);
			mask_line(&m);
		} else if (!mask_assignment(&m)) {
			commands |= mask_line(&m);
		}
	}
	return commands;
}

/* Does the line start the settings of servers, providers or their logins? */
static bool starts_settings(struct span line)
{
	struct span key, next;

	while (line.n && is_one_of(*line.p, " \t[{\"'"))
		line = span_skip(line, 1);
	key = span_word(line, "_-");
	next = span_trim(span_skip(line, key.n));
	return next.n && is_one_of(*next.p, ":=.]\"'") &&
	       span_in(key, "mcpServers mcp-servers mcp_servers auth env otel "
			    "model_providers shell_environment_policy");
}

void credential_mask_subagent(struct buf *out, struct span text)
{
	size_t end =
		span_starts(text, "---") ? span_find(text, "\n---") : text.n;
	struct span settings = span_take(text, end), rest = settings, line;

	while (span_line(&rest, &line) && !starts_settings(line)) {
		buf_add(out, line);
		settings = rest;
	}
	mask_settings(out, settings);
	buf_add(out, span_skip(text, end));
}
