"""A machine of the tests' own: loopback is its only network, and its /etc is a throwaway copy.

So a test can stand in for a provider under the provider's own host name, and can write an administrator's policy.
"""

import ctypes
import fcntl
import os
import shutil
import socket
import struct
import subprocess
import sys
from pathlib import Path

SIOCSIFFLAGS = 0x8914
IFF_UP = 1
CLONE_NEWNS = 0x20000

REGIONAL_HOST = "us.chatgpt.test"
HOSTS = ["api.anthropic.com", "api.openai.com", "chatgpt.com", REGIONAL_HOST, "generativelanguage.googleapis.com"]
# LiteLLM's name for each of its other providers, with the variable for its key and its host.
OTHER_PROVIDERS = {
    "cerebras": ("CEREBRAS_API_KEY", "api.cerebras.ai"),
    "codestral": ("CODESTRAL_API_KEY", "codestral.mistral.ai"),
    "dashscope": ("DASHSCOPE_API_KEY", "dashscope.aliyuncs.com"),
    "deepinfra": ("DEEPINFRA_API_KEY", "api.deepinfra.com"),
    "deepseek": ("DEEPSEEK_API_KEY", "api.deepseek.com"),
    "fireworks_ai": ("FIREWORKS_AI_API_KEY", "api.fireworks.ai"),
    "groq": ("GROQ_API_KEY", "api.groq.com"),
    "hyperbolic": ("HYPERBOLIC_API_KEY", "api.hyperbolic.ai"),
    "minimax": ("MINIMAX_API_KEY", "api.minimax.io"),
    "mistral": ("MISTRAL_API_KEY", "api.mistral.ai"),
    "moonshot": ("MOONSHOT_API_KEY", "api.moonshot.ai"),
    "nebius": ("NEBIUS_API_KEY", "api.studio.nebius.ai"),
    "novita": ("NOVITA_API_KEY", "api.novita.ai"),
    "nvidia_nim": ("NVIDIA_NIM_API_KEY", "integrate.api.nvidia.com"),
    "openrouter": ("OPENROUTER_API_KEY", "openrouter.ai"),
    "perplexity": ("PERPLEXITYAI_API_KEY", "api.perplexity.ai"),
    "sambanova": ("SAMBANOVA_API_KEY", "api.sambanova.ai"),
    "together_ai": ("TOGETHERAI_API_KEY", "api.together.ai"),
    "vercel_ai_gateway": ("VERCEL_AI_GATEWAY_API_KEY", "ai-gateway.vercel.sh"),
    "volcengine": ("VOLCENGINE_API_KEY", "ark.cn-beijing.volces.com"),
    "xai": ("XAI_API_KEY", "api.x.ai"),
    "zai": ("ZAI_API_KEY", "api.z.ai"),
}
HOSTS += [host for _, host in OTHER_PROVIDERS.values()]
# What programs need of the real /etc.
COPIED = ["alternatives", "group", "ld.so.cache", "nsswitch.conf", "os-release", "passwd", "ssl/openssl.cnf"]
AUTHORITY = Path("/etc/ssl/certs/ca-certificates.crt")
# The certificate for all of HOSTS, with its key.
CERTIFICATE = Path("/etc/ssl/providers.pem")


def isolate(scratch: Path) -> None:
    bring_up_loopback()
    replace_etc(scratch)
    Path("/etc/hosts").write_text("".join(f"127.0.0.1 {host}\n" for host in ["localhost", *HOSTS]))
    make_certificates()


def bring_up_loopback() -> None:
    """It must be all that there is: no client may reach its real provider."""
    if Path("/proc/net/route").read_text().splitlines()[1:]:
        sys.exit("there is a route off this machine: run the tests with `make e2e`")
    with socket.socket() as control:
        fcntl.ioctl(control, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))


def replace_etc(copy: Path) -> None:
    """The mount namespace is made here, and not by the caller, so that the real /etc can never be written."""
    if ctypes.CDLL(None, use_errno=True).unshare(CLONE_NEWNS):
        sys.exit(f"cannot make a mount namespace: {os.strerror(ctypes.get_errno())}")
    subprocess.run(["mount", "--make-rprivate", "/"], check=True)
    (copy / "ssl/certs").mkdir(parents=True)
    copy.chmod(0o755)
    for name in COPIED:
        if (real := Path("/etc", name)).is_dir():
            shutil.copytree(real, copy / name, symlinks=True)
        elif real.exists():
            shutil.copy(real, copy / name)
    subprocess.run(["mount", "--bind", copy, "/etc"], check=True)


def make_certificates() -> None:
    def request(*options: str | Path) -> None:
        key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes"]
        subprocess.run(["openssl", "req", "-x509", *key, *options], check=True, capture_output=True)

    key = "/etc/ssl/authority.key"
    request("-subj", "/CN=Test authority", "-addext", "keyUsage=keyCertSign", "-keyout", key, "-out", AUTHORITY)
    names = ",".join(f"DNS:{host}" for host in HOSTS)
    extensions = ["-addext", f"subjectAltName={names}", "-addext", "basicConstraints=CA:FALSE"]
    files = ["-keyout", str(CERTIFICATE), "-out", str(CERTIFICATE)]
    request("-subj", "/CN=Providers", "-CA", AUTHORITY, "-CAkey", key, *extensions, *files)
