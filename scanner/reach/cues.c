#include "scanner/reach/cues.h"

#include "scanner/base/rules.h"

/* In the order of the bits of enum cue. */
#define KEYS                                                                 \
	"skill verbs strong_verbs fillers negators other_things http_verbs " \
	"person addresses invoking naming"
#define WORD_MAX 24

static int add_file(void *context, const struct yaml *root)
{
	struct span keys = span_of(KEYS), key;
	struct cues *c = context;
	int rc = yaml_check_keys(root, KEYS);

	for (unsigned cue = 1; rc == 0 && span_cut(&keys, ' ', &key);
	     cue <<= 1) {
		struct strings words = { 0 };
		char *name = span_dup(key);

		rc = yaml_strings(yaml_get(root, name), &words);
		EACH (word, words)
			if (cue == CUE_SKILL && (**word & 0x80))
				strings_add(&c->unspaced, *word);
			else
				*map_at(&c->words,
					hash_bytes(span_of(*word))) |= cue;
		strings_release(&words);
		free(name);
	}
	return rc;
}

int cues_load(struct cues *c, const char *user_dir)
{
	*c = (struct cues){ 0 };
	return rules_load(user_dir, "routes.yaml", add_file, c);
}

void cues_release(struct cues *c)
{
	map_release(&c->words);
	strings_release(&c->unspaced);
}

static bool in_word(char c)
{
	return is_alnum(c) || is_one_of(c, "-_");
}

static unsigned cues_of(const struct cues *c, struct span word)
{
	char lower[WORD_MAX];

	if (!word.n || word.n > WORD_MAX)
		return 0;
	for (size_t i = 0; i < word.n; i++)
		lower[i] = (char)(word.p[i] | (is_alpha(word.p[i]) ? 32 : 0));
	return (unsigned)map_get(&c->words,
				 hash_bytes((struct span){ lower, word.n }));
}

unsigned cues_in(const struct cues *c, struct span text)
{
	unsigned cues = 0;

	EACH (word, c->unspaced)
		cues |= span_has(text, *word) ? CUE_SKILL : 0;
	for (size_t i = 0, start; i < text.n; i++) {
		for (start = i; i < text.n && in_word(text.p[i]);)
			i++;
		/* A part of a path is no word. */
		if ((!start || text.p[start - 1] != '/') &&
		    (i == text.n || !is_one_of(text.p[i], "/")))
			cues |= cues_of(c,
					span_skip(span_take(text, i), start));
	}
	return cues;
}

unsigned cues_before(const struct cues *c, struct span *text)
{
	size_t end;

	while (text->n && is_one_of(text->p[text->n - 1], " \t`*\"':(["))
		text->n--;
	end = text->n;
	EACH (word, c->unspaced)
		if (span_ends(*text, *word))
			return CUE_SKILL;
	while (text->n &&
	       (in_word(text->p[text->n - 1]) || text->p[text->n - 1] == '\''))
		text->n--;
	if (text->n == end)
		text->n = end = 0;
	return cues_of(c, (struct span){ text->p + text->n, end - text->n });
}

unsigned cues_after(const struct cues *c, struct span *text)
{
	struct span word;

	while (text->n && is_one_of(text->p[0], " \t`*\"']"))
		*text = span_skip(*text, 1);
	EACH (name, c->unspaced)
		if (span_starts(*text, *name))
			return CUE_SKILL;
	for (word = span_take(*text, 0);
	     word.n < text->n && in_word(text->p[word.n]);)
		word.n++;
	*text = span_skip(*text, word.n ? word.n : text->n);
	return cues_of(c, word);
}
