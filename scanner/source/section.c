#include "scanner/source/section.h"

#include "scanner/base/table.h"

struct label label_hide(struct label label, const struct digest *key)
{
	struct digest keyed;

	if (key && label.size) {
		keyed = digest_keyed(key, "label", KEY(label.hash));
		label.hash = digest_short(&keyed);
	}
	return label;
}

struct label label_of(struct span text, const struct digest *key)
{
	struct digest plain = digest_of(text);

	return label_hide((struct label){ text.n, digest_short(&plain) }, key);
}

bool label_is(struct label label, struct span text, const struct digest *key)
{
	return label.size == text.n &&
	       (!text.n || label.hash == label_of(text, key).hash);
}

struct section *sections_add(struct sections *list, enum section_form form,
			     const char *tool, const char *dir)
{
	struct section s = { .form = form };

	if (form == SECTION_PAGES && tool && strcasestr(tool, "search"))
		s.flags = SECTION_SEARCH;
	str_set(&s.tool, tool);
	str_set(&s.dir, dir);
	PUSH(*list, s);
	return &list->v[list->n - 1];
}

void sections_add_all(struct sections *list, const struct sections *more)
{
	EACH (s, *more) {
		struct section copy = *s;

		copy.sources = (struct inputs){ 0 };
		copy.tool = copy.dir = copy.path = copy.other = NULL;
		inputs_add_all(&copy.sources, &s->sources);
		str_set(&copy.tool, s->tool);
		str_set(&copy.dir, s->dir);
		str_set(&copy.path, s->path);
		str_set(&copy.other, s->other);
		PUSH(*list, copy);
	}
}

void sections_truncate(struct sections *list, size_t n)
{
	while (list->n > n) {
		struct section *s = &list->v[--list->n];

		inputs_release(&s->sources);
		free(s->tool);
		free(s->dir);
		free(s->path);
		free(s->other);
	}
}

void sections_release(struct sections *list)
{
	sections_truncate(list, 0);
	free(list->v);
	*list = (struct sections){ 0 };
}

bool sections_divide(const struct sections *list)
{
	size_t texts = 0;
	bool named = false;

	EACH (s, *list) {
		if (s->form == SECTION_LABEL)
			continue;
		texts++;
		named |= s->form != SECTION_PLAIN ||
			 (s->flags & SECTION_VERBATIM && s->path &&
			  strpbrk(s->path, "*?"));
	}
	return list->n <= SECTIONS_MAX && (named || texts > 1);
}
