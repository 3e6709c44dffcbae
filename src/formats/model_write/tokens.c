/* Warns of what tokens do that pieces cannot. */
#include "formats/model_write/plan.h"
#include "spec/characters.h"

/* A token ends a stretch, and each stretch gets its own prefix, trimming and normalization. A user-defined
 * piece lies inside the text, and in Unigram it competes with other pieces. */
static bool differs_from_user_defined(const spf_model_plan *plan, const spf_token *token) {
  const spf_spec *spec = plan->spec;
  if (token->match != SPF_MATCH_ALWAYS) return false;
  bool has_space = memchr(token->text.data, ' ', token->text.size) ||
                   spf_find_space_mark(token->text, 0) < token->text.size;
  return plan->adds_dummy_prefix || plan->removes_extra_whitespace || spec->normalizer.map_bytes.size ||
         has_space || spec->algorithm != SPFAST_BPE ||
         plan->pieces[token->id].type != SPFAST_TOKEN_USER_DEFINED;
}

static bool has_lost_flags(const spf_model_plan *plan, const spf_token *token) {
  bool strips = (token->lstrip || token->rstrip) && !plan->removes_extra_whitespace;
  return token->match != SPF_MATCH_NEVER && (strips || token->single_word);
}

static bool is_special_but_found(const spf_model_plan *plan, const spf_token *token) {
  return token->special && spf_is_found_in_text(plan->pieces[token->id].type);
}

static bool has_lost_role(const spf_model_plan *plan, spfast_role role) {
  spfast_id id = plan->spec->roles[role];
  return id >= 0 && plan->pieces[id].type != SPFAST_TOKEN_CONTROL;
}

/* A model's caller can add its BOS before a text and its EOS after it, and knows of nothing else. */
static void warn_of_template(const spf_model_plan *plan) {
  const spf_spec *spec = plan->spec;
  const spf_template *template = &spec->family.single;
  for (size_t i = 0; i < template->count; i++) {
    spfast_id id = template->items[i].id;
    bool is_bos = i == 0 && id == spec->roles[SPFAST_ROLE_BOS];
    bool is_eos = i == template->count - 1 && id == spec->roles[SPFAST_ROLE_EOS];
    if (id < 0 || is_bos || is_eos) continue;
    spf_warn_with_example(plan,
                          "a model cannot hold a template that adds more than a first BOS and a last EOS",
                          plan->pieces[id].text);
    return;
  }
}

void spf_warn_of_tokens_in_model(const spf_model_plan *plan) {
  static const struct {
    bool (*applies)(const spf_model_plan *, const spf_token *);
    const char *cause;
  } causes[] = {{differs_from_user_defined, "an added token becomes a user-defined piece, which does not "
                                            "divide the text, so the ids beside it can differ"},
                {has_lost_flags, "a model cannot hold a token's lstrip, rstrip or single_word"},
                {is_special_but_found,
                 "a special token of one character cannot be a control piece, so plain text gives it"}};
  const spf_spec *spec = plan->spec;
  for (size_t cause = 0; cause < SPF_COUNT(causes); cause++) {
    for (size_t i = 0; i < spf_token_count(spec); i++) {
      if (!causes[cause].applies(plan, spf_token_at(spec, i))) continue;
      spf_warn_with_example(plan, causes[cause].cause, spf_token_at(spec, i)->text);
      break;
    }
  }
  for (spfast_role role = SPFAST_ROLE_BOS; role <= SPFAST_ROLE_EOS; role++)
    if (has_lost_role(plan, role))
      spf_messages_add(plan->warnings, "the model has no %s, since %s is not a control piece",
                       role == SPFAST_ROLE_BOS ? "BOS" : "EOS",
                       spf_quote(plan->pieces[spec->roles[role]].text).text);
  warn_of_template(plan);
}
