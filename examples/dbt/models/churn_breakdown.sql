{{ sqlgain.breakdown(ref('customers'), target='status') }}
