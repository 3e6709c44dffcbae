/* The load options that need no family: BOS, EOS and the prefix mode. */
#include "spec/spec.h"

/* The template's count if the id is not at `from` or after it. */
static size_t index_of(const spf_template *template, spfast_id id, size_t from) {
  while (from < template->count && template->items[from].id != id) from++;
  return from;
}

/* The new item takes the type id of the one at `neighbour`. */
static void insert(spf_template *template, size_t at, spfast_id id, size_t neighbour) {
  spf_template_item item = {id, template->items[neighbour].type_id};
  memmove(template->items + at + 1, template->items + at, (template->count - at) * sizeof item);
  template->items[at] = item;
  template->count++;
}

static void add_bos(spf_template *single, spf_template *pair, spfast_id bos, bool to_each) {
  if (index_of(single, bos, 0) < index_of(single, SPF_SLOT_FIRST, 0)) return;
  insert(single, 0, bos, 0);
  size_t second = index_of(pair, SPF_SLOT_SECOND, 0);
  if (to_each && second < pair->count) insert(pair, second, bos, second);
  insert(pair, 0, bos, 0);
}

static void add_eos(spf_template *single, spf_template *pair, spfast_id eos, bool to_each) {
  if (index_of(single, eos, index_of(single, SPF_SLOT_FIRST, 0)) < single->count) return;
  insert(single, single->count, eos, single->count - 1);
  size_t first = index_of(pair, SPF_SLOT_FIRST, 0);
  if (to_each && first < pair->count) insert(pair, first + 1, eos, first);
  insert(pair, pair->count, eos, pair->count - 1);
}

static spfast_status add_to_templates(spf_spec *spec, const spfast_load_options *options, bool to_each,
                                      spfast_error *error) {
  if (!options->add_bos && !options->add_eos) return SPFAST_OK;
  spfast_id bos = spec->roles[SPFAST_ROLE_BOS];
  spfast_id eos = spec->roles[SPFAST_ROLE_EOS];
  bool lacks_bos = options->add_bos && bos < 0;
  if (lacks_bos || (options->add_eos && eos < 0))
    return spf_fail(error, SPFAST_ERROR_ARGUMENT,
                    "this tokenizer has no %s token to add; leave that option out",
                    lacks_bos ? "BOS" : "EOS");
  spf_template *single = &spec->family.single;
  spf_template *pair = &spec->family.pair;
  spf_fill_empty_templates(&spec->family);
  size_t old_count = single->count;
  enum { MOST_ADDED = 4 };
  if (spf_max(single->count, pair->count) + MOST_ADDED > SPF_MAX_TEMPLATE)
    return spf_fail(error, SPFAST_ERROR_LIMIT,
                    "the template has no room for BOS and EOS within its limit of %d items",
                    SPF_MAX_TEMPLATE);
  if (options->add_bos) add_bos(single, pair, bos, to_each);
  if (options->add_eos) add_eos(single, pair, eos, to_each);
  spec->original.template_changed |= single->count != old_count;
  return SPFAST_OK;
}

/* Where one token is both BOS and EOS, its place tells which. */
static bool starts_a_text(const spf_template *template, size_t at) {
  if (at < index_of(template, SPF_SLOT_FIRST, 0)) return true;
  bool is_before_second = at + 1 < template->count && template->items[at + 1].id == SPF_SLOT_SECOND;
  return is_before_second && template->items[0].id == template->items[at].id;
}

static void take_out_of_template(spf_spec *spec, const spfast_load_options *options, spf_template *template) {
  spf_template kept = {0};
  for (size_t at = 0; at < template->count; at++) {
    spfast_id id = template->items[at].id;
    bool is_bos = id >= 0 && id == spec->roles[SPFAST_ROLE_BOS];
    bool is_eos = id >= 0 && id == spec->roles[SPFAST_ROLE_EOS];
    if (is_bos && is_eos) {
      is_bos = starts_a_text(template, at);
      is_eos = !is_bos;
    }
    if ((is_bos && options->no_bos) || (is_eos && options->no_eos)) continue;
    kept.items[kept.count++] = template->items[at];
  }
  spec->original.template_changed |= kept.count != template->count;
  *template = kept;
}

spfast_status spf_spec_override(spf_spec *spec, const spfast_load_options *options, bool to_each,
                                spfast_error *error) {
  if (options->prefix_space != SPFAST_PREFIX_DEFAULT && options->prefix_space != spec->prefix_space) {
    spec->prefix_space = options->prefix_space;
    spec->family.steps &= ~(uint32_t)SPF_STEP_MANUAL_PREFIX;
  }
  SPF_TRY(add_to_templates(spec, options, to_each, error));
  take_out_of_template(spec, options, &spec->family.single);
  take_out_of_template(spec, options, &spec->family.pair);
  return SPFAST_OK;
}
