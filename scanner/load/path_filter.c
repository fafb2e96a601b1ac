#include "scanner/load/path_filter.h"

#include "scanner/base/path.h"
#include "scanner/tree/pattern.h"

/* A last "**" stands for everything below. */
static bool glob_fits(const char *glob, const char *path)
{
	bool deep = str_eq(path_base(glob), "**");
	char *pattern = path_join(glob, deep ? "*" : "");
	bool fits = pattern_fits(pattern, path);

	free(pattern);
	return fits;
}

static bool fits_path(const char *text, bool exact, const char *base,
		      const char *path)
{
	const char *below = path_below(path, base);

	if (exact) {
		text += span_starts(span_of(text), "./") ? 2 : 0;
		return str_eq(text, path) || str_eq(text, below);
	}
	if (*text == '/')
		return glob_fits(text, path);
	return glob_fits(text, path_base(path)) ||
	       (below && glob_fits(text, below));
}

static bool fits(const char *text, bool exact, const char *base,
		 const char *file)
{
	char *folder = xstrdup(file);
	bool found = fits_path(text, exact, base, file) ||
		     (str_eq(path_base(file), SKILL_FILE) && path_up(folder) &&
		      fits_path(text, exact, base, folder));

	free(folder);
	return found;
}

bool path_filter_keeps(json_object *list, enum selects selects,
		       const char *base, const char *file)
{
	bool chooses = false, chosen = false, excluded = false, forced = false;

	JSON_EACH (item, list) {
		const char *text = json_str(item.v, "");

		if (!text)
			continue;
		if (*text == '-' && fits(text + 1, true, base, file))
			return false;
		forced |= *text == '+' && fits(text + 1, true, base, file);
		excluded |= *text == '!' && fits(text + 1, false, base, file);
		if (!is_one_of(*text, "-+!") &&
		    (selects == SELECTS_ALL ||
		     (selects == SELECTS_GLOBS && strchr(text, '*')))) {
			chooses = true;
			chosen |= fits(text, false, base, file);
		}
	}
	return forced || (!excluded && (chosen || !chooses));
}
