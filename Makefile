.PHONY: demo build dist test lint lint-scripts lint-workflows test-dist test-examples test-monitoring test-redis e2e soak fuzz bench endure

TARGET := $(or $(CARGO_TARGET_DIR),target)
E2E := $(TARGET)/e2e
PYTHON := $(E2E)/python/bin
NODE := $(E2E)/clients/node_modules/.bin
# The clients run with loopback and no other network. A user who is not root needs a user namespace for that.
OFFLINE := unshare --net $(if $(filter 0,$(shell id -u)),,--map-root-user)
PACKAGING := $(TARGET)/packaging
FUZZ_SECONDS ?= 30

# Builds, starts a sidecar, compresses an agent's request, shows the saving by stage and retrieves an original.
demo: build
	examples/demo.sh $(TARGET)/release/wring

build:
	cargo build --release --locked

# A wheel and a tarball for this platform, in target/dist. Needs Python 3.
dist: $(PACKAGING)/installed
	rm -rf $(TARGET)/dist
	PATH="$(abspath $(PACKAGING))/bin:$$PATH" maturin build --release --out $(TARGET)/dist $(MATURIN_FLAGS)
	packaging/tarball.sh $(TARGET)/dist/*.whl

test-dist: dist
	packaging/check.sh $(TARGET)/dist

# Needs nothing but Rust and a C compiler.
test:
	cargo test --locked

lint: lint-scripts lint-workflows
	cargo fmt --check
	cargo clippy --locked --all-targets -- -D warnings

# Needs shellcheck, Node.js 20 and Python 3.11.
lint-scripts: $(E2E)/clients/installed $(E2E)/python/installed
	shellcheck --external-sources .ci/run $$(git ls-files '*.sh')
	$(PYTHON)/ruff check --no-cache examples tests
	$(PYTHON)/ruff format --no-cache --check examples tests
	$(PYTHON)/mypy --strict --cache-dir $(E2E)/mypy examples tests/e2e
	$(NODE)/biome check --indent-style=space --line-width=120 examples/recipes
	cp examples/recipes/*.mjs $(E2E)/clients
	$(NODE)/tsc --noEmit --allowJs --checkJs --strict --skipLibCheck --module nodenext --types node \
		--typeRoots $(E2E)/clients/node_modules/@types $(E2E)/clients/*.mjs

# Needs actionlint.
lint-workflows:
	actionlint

# Needs curl and Python 3.
test-examples:
	examples/check.sh

# Runs the dashboard's and the alerts' queries on a real Prometheus. Needs prometheus, promtool and Python 3.
test-monitoring:
	cargo build --locked
	python3 examples/monitoring/check.py $(TARGET)/debug/wring

# Needs redis-server and openssl. WRING_TEST_REDIS=valkey-server tests Valkey instead.
test-redis:
	cargo test --locked --test it -- --ignored ::redis::

# Drives real agents and SDKs against a scripted provider. Needs Linux, openssl, Node.js 20 and Python 3.11.
e2e: $(E2E)/clients/installed $(E2E)/python/installed
	cargo build --locked
	$(OFFLINE) $(PYTHON)/python -B tests/e2e/run.py $(TARGET)/debug/wring $(E2E)/clients $(ONLY)

# Kills a sidecar under load 100 times, and then checks every marker and history.
soak:
	cargo test --locked --test it -- --ignored --nocapture crash::

# Needs cargo-fuzz and a C++ compiler.
fuzz:
	fuzz/run.sh $(FUZZ_SECONDS)

bench:
	cargo bench --locked --bench parts --bench store --bench load

# 200 conversations at a time, for ten minutes.
endure:
	cargo bench --locked --bench load -- endure

$(E2E)/clients/installed: tests/e2e/package.json
	mkdir -p $(@D) && cp $< $(@D)
	npm install --prefix $(@D) --ignore-scripts --no-audit --no-fund
	touch $@

$(E2E)/python/installed: tests/e2e/requirements.txt
$(PACKAGING)/installed: packaging/requirements.txt
$(E2E)/python/installed $(PACKAGING)/installed:
	python3 -m venv $(@D)
	$(@D)/bin/pip install --quiet --disable-pip-version-check --requirement $<
	touch $@
