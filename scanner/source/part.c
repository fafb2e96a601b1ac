#include "scanner/source/part.h"

static uint64_t key_of(const struct answer_parts *list, const char *locator)
{
	return (hash_bytes(span_of(locator)) + 2 * list->section) | 1;
}

size_t parts_find(struct answer_parts *list, enum source_kind kind,
		  const char *locator)
{
	struct answer_part part = { .first = list->section,
				    .end = list->section + 1,
				    .mixed = list->mixed };
	uint64_t *index;

	part.unlisted = list->named == PARTS_MAX &&
			!map_get(&list->index, key_of(list, locator));
	index = map_at(&list->index,
		       key_of(list, part.unlisted ? "" : locator));
	if (!*index) {
		if (!part.unlisted) {
			part.place = (struct input){ kind, xstrdup(locator) };
			list->named++;
		}
		PUSH(*list, part);
		*index = list->n;
	}
	return (size_t)*index - 1;
}

void parts_add_line(struct answer_parts *list, size_t part, struct span line)
{
	buf_add(&list->v[part].text, line);
	buf_addc(&list->v[part].text, '\n');
}

void parts_add_rest(struct answer_parts *list, size_t first, size_t end,
		    struct span text)
{
	struct answer_part part = { .first = first, .end = end };

	if (!span_trim(text).n)
		return;
	buf_add(&part.text, text);
	PUSH(*list, part);
}

void parts_release(struct answer_parts *list)
{
	EACH (part, *list) {
		free(part->place.locator);
		buf_release(&part->text);
	}
	free(list->v);
	map_release(&list->index);
	*list = (struct answer_parts){ 0 };
}
