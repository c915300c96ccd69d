#include "common/host/host_files.h"

static int read_live(UNUSED void *context, const char *path, char **text, struct error *err)
{
	FILE *file = fopen(path, "re");
	int rc = 0;

	*text = NULL;
	if (!file || getdelim(text, &(size_t){ 0 }, '\0', file) < 0) {
		rc = error_errno(err, "%s", path);
		free(*text);
		*text = NULL;
	}
	if (file)
		fclose(file);
	return rc;
}

const struct host_files host_files_live = { read_live };
