# Written by ctx-pack, for GNU make. make tries its built-in rules on every prerequisite, and would
# overwrite deploy with a newer deploy.sh. So a file that such a rule could make is watched under an
# alias, which has an empty recipe, unless a make with no built-in rules finds work to do for it.
ctx-pack.space := $(subst ,, )
ctx-pack.here := $(subst :,\:,$(subst $(ctx-pack.space),\ ,$(CURDIR)))/
ctx-pack.alias = /./././$(if $(filter /%,$(firstword $(ctx-pack.file))),,$(ctx-pack.here))$(ctx-pack.file)
/./././%: ;
ctx-pack.quote = '$(subst ','\'',$1)'
ctx-pack.ask = MAKEFLAGS=$(call ctx-pack.quote,-- $(MAKEOVERRIDES)) $(MAKE) -rq ctx-pack.asking=1 \
  -f $(call ctx-pack.quote,$(firstword $(MAKEFILE_LIST))) -- \
  $(call ctx-pack.quote,$(subst \,,$(ctx-pack.file))) </dev/null >/dev/null 2>&1; echo $$?
ctx-pack.is-due = $(if $(ctx-pack.asking),,$(filter 1,$(shell $(ctx-pack.ask))))
ctx-pack.at-risk = $(if $(ctx-pack.is-due),$(ctx-pack.file),$(ctx-pack.alias))
ctx-pack.has-source = $(wildcard $(foreach s,$2,$(subst $1|,$s,$(ctx-pack.file)|)))
ctx-pack.check = $(if $(ctx-pack.has-source),$(ctx-pack.at-risk),$(ctx-pack.file))
