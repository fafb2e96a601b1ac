#include "scanner/reach/keywords.h"

#include "scanner/base/rules.h"

/* In the order of the bits of enum keyword. */
#define KEYS                                                                 \
	"skill verbs strong_verbs fillers negators other_things http_verbs " \
	"person addresses invoking naming"
#define WORD_MAX 24

static int add_file(void *context, const struct yaml *root)
{
	struct span keys = span_of(KEYS), key;
	struct keywords *c = context;
	int rc = yaml_check_keys(root, KEYS);

	for (unsigned keyword = 1; rc == 0 && span_cut(&keys, ' ', &key);
	     keyword <<= 1) {
		struct strings words = { 0 };
		char *name = span_dup(key);

		rc = yaml_strings(yaml_get(root, name), &words);
		EACH (word, words)
			if (keyword == KEYWORD_SKILL && (**word & 0x80))
				strings_add(&c->unspaced, *word);
			else
				*map_at(&c->words,
					hash_bytes(span_of(*word))) |= keyword;
		strings_release(&words);
		free(name);
	}
	return rc;
}

int keywords_load(struct keywords *c, const char *user_dir)
{
	*c = (struct keywords){ 0 };
	return rules_load(user_dir, "routes.yaml", add_file, c);
}

void keywords_release(struct keywords *c)
{
	map_release(&c->words);
	strings_release(&c->unspaced);
}

static bool in_word(char c)
{
	return is_alnum(c) || is_one_of(c, "-_");
}

static unsigned keywords_of(const struct keywords *c, struct span word)
{
	char lower[WORD_MAX];

	if (!word.n || word.n > WORD_MAX)
		return 0;
	for (size_t i = 0; i < word.n; i++)
		lower[i] = (char)(word.p[i] | (is_alpha(word.p[i]) ? 32 : 0));
	return (unsigned)map_get(&c->words,
				 hash_bytes((struct span){ lower, word.n }));
}

unsigned keywords_in(const struct keywords *c, struct span text)
{
	unsigned keywords = 0;

	EACH (word, c->unspaced)
		keywords |= span_has(text, *word) ? KEYWORD_SKILL : 0;
	for (size_t i = 0, start; i < text.n; i++) {
		for (start = i; i < text.n && in_word(text.p[i]);)
			i++;
		/* A part of a path is no word. */
		if ((!start || text.p[start - 1] != '/') &&
		    (i == text.n || !is_one_of(text.p[i], "/")))
			keywords |= keywords_of(
				c, span_skip(span_take(text, i), start));
	}
	return keywords;
}

unsigned keywords_before(const struct keywords *c, struct span *text)
{
	size_t end;

	while (text->n && is_one_of(text->p[text->n - 1], " \t`*\"':(["))
		text->n--;
	end = text->n;
	EACH (word, c->unspaced)
		if (span_ends(*text, *word))
			return KEYWORD_SKILL;
	while (text->n &&
	       (in_word(text->p[text->n - 1]) || text->p[text->n - 1] == '\''))
		text->n--;
	if (text->n == end)
		text->n = end = 0;
	return keywords_of(c,
			   (struct span){ text->p + text->n, end - text->n });
}

unsigned keywords_after(const struct keywords *c, struct span *text)
{
	struct span word;

	while (text->n && is_one_of(text->p[0], " \t`*\"']"))
		*text = span_skip(*text, 1);
	EACH (name, c->unspaced)
		if (span_starts(*text, *name))
			return KEYWORD_SKILL;
	for (word = span_take(*text, 0);
	     word.n < text->n && in_word(text->p[word.n]);)
		word.n++;
	*text = span_skip(*text, word.n ? word.n : text->n);
	return keywords_of(c, word);
}
