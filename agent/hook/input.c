#include "agent/hook/input.h"

#include <stdio.h>
#include <string.h>

#define SPACE " \t\r\n"

const char *value_of(const char *input, const char *name)
{
	char key[128];

	if (!name)
		return NULL;
	snprintf(key, sizeof(key), "\"%s\"", name);
	while ((input = strstr(input, key))) {
		input += strlen(key);
		input += strspn(input, SPACE);
		if (*input == ':')
			return input + 1 + strspn(input + 1, SPACE);
	}
	return NULL;
}
