{{ sqlgain.entropy(ref('customers'), target='status') }}
