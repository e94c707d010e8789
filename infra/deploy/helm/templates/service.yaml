{{- $it := dict "root" $ "part" "api" -}}
apiVersion: v1
kind: Service
metadata:
  name: {{ include "freshet.name" $it }}
  labels: {{- include "freshet.labels" $it | nindent 4 }}
spec:
  type: {{ .Values.service.type }}
  selector: {{- include "freshet.selector" $it | nindent 4 }}
  ports:
    - { name: http, port: {{ .Values.service.port }}, targetPort: http }
