# An agent with tokenwring as its native sidecar, for Kubernetes 1.29 or later. Put in your own two images.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: tokenwring
spec:
  # SQLite needs a disk of one node's own. For a store that pods share, set WRING_STORE instead.
  accessModes: [ReadWriteOnce]
  resources:
    requests:
      # Twice WRING_STORE_CAP and a little more, since `wring ccr delete` rewrites the store.
      storage: 10Gi
---
apiVersion: v1
kind: Pod
metadata:
  name: agent
spec:
  # The sidecar is stopped after the agent, and gives requests in flight 25 seconds.
  terminationGracePeriodSeconds: 60
  securityContext:
    runAsNonRoot: true
    # Both containers join this group, and so do the volumes and the socket.
    fsGroup: 10001
    fsGroupChangePolicy: OnRootMismatch
    seccompProfile: { type: RuntimeDefault }
  initContainers:
    - name: tokenwring
      image: registry.example.com/tokenwring:0.2.0
      # This makes it a sidecar: it starts before the agent, and outlives it.
      restartPolicy: Always
      env:
        - { name: WRING_SOCKET, value: /run/tokenwring/wring.sock }
        - { name: WRING_SOCKET_MODE, value: "660" }
        - { name: WRING_STATE_DIR, value: /var/lib/tokenwring/state }
        - { name: WRING_STORE_CAP, value: 4GiB }
        # Probes come to the pod's address. This port serves only health and metrics.
        - { name: WRING_METRICS_LISTEN, value: "0.0.0.0:9464" }
      ports:
        - { name: metrics, containerPort: 9464 }
      # The agent starts once this has passed.
      startupProbe:
        httpGet: { path: /readyz, port: metrics }
        periodSeconds: 1
        failureThreshold: 60
      readinessProbe:
        httpGet: { path: /readyz, port: metrics }
        timeoutSeconds: 6
      # A restart would not mend a store, so this one does not ask about it.
      livenessProbe:
        httpGet: { path: /healthz, port: metrics }
      resources:
        requests: { cpu: 100m, memory: 256Mi }
        limits: { memory: 2Gi }
      securityContext:
        runAsUser: 10001
        runAsGroup: 10001
        readOnlyRootFilesystem: true
        allowPrivilegeEscalation: false
        capabilities: { drop: [ALL] }
      volumeMounts:
        - { name: socket, mountPath: /run/tokenwring }
        - { name: state, mountPath: /var/lib/tokenwring }
        - { name: scratch, mountPath: /tmp }
  containers:
    - name: agent
      image: registry.example.com/agent:1.0.0
      env:
        - { name: WRING_SOCKET, value: /run/tokenwring/wring.sock }
      securityContext:
        runAsUser: 10002
        runAsGroup: 10002
        allowPrivilegeEscalation: false
        capabilities: { drop: [ALL] }
      volumeMounts:
        # Connecting needs no write to the volume, and so the agent cannot replace the socket.
        - { name: socket, mountPath: /run/tokenwring, readOnly: true }
  volumes:
    - { name: socket, emptyDir: { medium: Memory, sizeLimit: 1Mi } }
    - { name: state, persistentVolumeClaim: { claimName: tokenwring } }
    - { name: scratch, emptyDir: {} }
